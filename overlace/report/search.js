// Matching typed text with names, whatever the case, accents, punctuation and order of words.

const PLAIN_LETTERS = { ß: "ss", æ: "ae", ø: "o", đ: "d", ł: "l", ı: "i" }; // these have no accent to drop
const [NONE, INITIALS, INSIDE, STARTS, EXACT] = range(5);

function fold(text) {
  const letters = text.normalize("NFKD").toLowerCase().replace(/\p{M}|['’]/gu, "");
  const words = letters.replace(/[ßæøđłı]/g, (letter) => PLAIN_LETTERS[letter]).match(/[\p{L}\p{N}]+/gu);
  return words ? words.join(" ") : text.trim(); // a name may be all punctuation
}

class Query {
  constructor(typed) {
    this.typed = typed.trim();
    this.text = fold(typed);
    this.words = this.text.split(" ").sort((a, b) => b.length - a.length);
    this.joined = this.text.replaceAll(" ", "");
  }

  // How well folded text matches. Each typed word must start a word of its own.
  grade(text) {
    const joined = text.replaceAll(" ", "");
    if (joined === this.joined) return EXACT;
    if (!this.words.some((word) => joined.includes(word))) return NONE;
    const left = text.split(" ").sort((a, b) => a.length - b.length);
    const unmatched = [];
    let whole = left.length === this.words.length;
    for (const word of this.words) {
      const at = left.findIndex((other) => other.startsWith(word));
      if (at < 0) unmatched.push(word);
      else whole = left.splice(at, 1)[0] === word && whole;
    }
    if (!unmatched.length) return whole ? EXACT : STARTS;
    if (joined.includes(this.joined)) return INSIDE;
    // "mark newman" finds "NEWMAN, M": a typed word may be one of which the name has only the initial.
    const hasInitial = (word) => /^\p{L}/u.test(word) && left.includes(word[0]);
    return unmatched.length < this.words.length && unmatched.every(hasInitial) ? INITIALS : NONE;
  }

  // A group's name may list several people, and the typed words must all be of one of them.
  matches(text) {
    if (!text) return false;
    const names = text.split(";").map(fold);
    return names.some((name) => this.grade(name) > NONE) || this.grade(fold(text)) === EXACT;
  }

  // A test of whether text holds the whole name of one of these entities, as "Around Ann" does.
  static naming(network, entities) {
    const names = [...new Set(entities.map((entity) => ` ${fold(network.names[entity])} `))];
    return (text) => text.split(";").some((part) => names.some((name) => ` ${fold(part)} `.includes(name)));
  }

  // The entities whose name or id matches, in two lists: exactly, and otherwise with the best first.
  entities(network) {
    network.folded ??= [network.names, network.ids].map((texts) => texts?.map(fold));
    const [names, ids] = network.folded;
    const found = range(EXACT + 1).map(() => []);
    names.forEach((name, entity) => {
      const grade = ids?.[entity] === this.text ? EXACT : this.grade(name);
      if (grade) found[grade].push(entity);
    });
    // Of names that differ only in case or punctuation, the one that was typed is meant.
    const literal = found[EXACT].filter((entity) => network.names[entity] === this.typed);
    const similar = literal.length ? found[EXACT].filter((entity) => !literal.includes(entity)) : [];
    return { exact: literal.length ? literal : found[EXACT], near: [similar, found[STARTS], found[INSIDE], found[INITIALS]] };
  }
}
