{# A saved query as Browser's guide asks it: see `self_contained` in overlace/browser.py. -#}

{# The five of `names` that have most pairs of letters in common with `text`, as one text. #}
{% macro nearest(text, names) %}
reduce(line = '', name IN COLLECT {
      WITH toLower({{ text }}) AS wanted
      UNWIND {{ names }} AS name
      WITH name, size([i IN range(0, size(wanted) - 2) WHERE toLower(name) CONTAINS substring(wanted, i, 2)]) AS shared
      RETURN name ORDER BY shared DESC, size(name), name LIMIT 5
    } | line + ' “' + name + '”')
{%- endmacro %}

{#- The nodes to try for a parameter that was left empty. #}
{% macro examples(name) %}
{% if name == "entity" %}
COLLECT {
    MATCH (hub:NetworkEntity {run: n.run}) WITH hub LIMIT 5000
    WITH hub ORDER BY COUNT { (hub)-[:LINKED|IN_AFFILIATION]-() } DESC, hub.id LIMIT 5
    UNWIND [hub] + COLLECT { MATCH (hub)-[:LINKED|IN_AFFILIATION*1..2]-(x:NetworkEntity) RETURN DISTINCT x LIMIT 50 } AS x
    RETURN x
  }
{%- elif name == "other" %}
COLLECT { MATCH (entity)-[:LINKED|IN_AFFILIATION*1..2]-(x:NetworkEntity) WHERE x <> entity RETURN DISTINCT x LIMIT 20 }
{%- elif name == "other_group" %}
COLLECT { MATCH (group)<-[:IN_AFFILIATION|IN_COMMUNITY]-()-[:IN_AFFILIATION|IN_COMMUNITY]->(x {run: group.run}) RETURN DISTINCT x LIMIT 20 } + [group]
{%- else %}
{% for label in named[name] %}{{ " + " if not loop.first }}COLLECT {
    MATCH (x:{{ label }}) WHERE x.run IN n.runs WITH x LIMIT 5000
    RETURN x ORDER BY {{ "abs(x.extent_size - 5)" if name == "concept" else "x.level, x.rank, x.size DESC" }}, x.id LIMIT 30
  }{% endfor %}
{%- endif %}
{% endmacro %}

{#- The values to try for each parameter that names no node. #}
{% set values = {
  "other_network": "[x IN able WHERE x <> n.name]",
  "text": "[left(e.name, 3)]",
  "attribute": "[key IN keys(e) + coalesce(keys(own), []) WHERE NOT key IN ['id', 'name', 'network', 'run'] AND NOT key STARTS WITH 'overlace_'] + 'name'",
  "property": "keys(own)",
  "value": "[own[property]]",
} %}

{#- Why the node that a parameter names is not there to ask about. #}
{% macro mistakes(name, labels) %}
{% set said = "“' + typed." ~ name ~ " + '”" %}
  WHEN typed.{{ name }} <> '' AND here_{{ name }} = [] THEN n.name + ' has no {{ nouns[name] }} {{ said }}.'
    + reduce(line = '', m IN networks | line + CASE WHEN any(x IN called_{{ name }} WHERE x.node.run IN m.runs) THEN ' There is one in ' + m.name + '.' ELSE '' END)
    + ' Nearest:' + {{ nearest("typed." ~ name, "COLLECT { MATCH (x:" ~ labels | join("|") ~ ") WHERE x.run IN n.runs RETURN x.name }") }}
  WHEN here_{{ name }}[0].unfit THEN '{{ said }} is ' + here_{{ name }}[0].kind + ", and this question takes {% for label in labels %}{{ " or " if not loop.first }}{{ kinds[nouns[name]][label] }}{% endfor %}."
  WHEN size(found_{{ name }}) > 1 THEN 'Several are called {{ said }}. Type one of their ids:'
    + reduce(line = '', x IN found_{{ name }}[..20] | line + ' ' + toString(x.id))
{%- endmacro %}

{{- remarks | join("\n") }}
WITH {{ "{" }}{% for name, text in typed.items() %}{{ name }}: {{ text }}{{ ", " if not loop.last }}{% endfor %}} AS literal // empty text asks for an example

// A name may come in quotation marks, as Browser's tables show it.
WITH literal, COLLECT { MATCH (n:OverlaceNetwork) RETURN n ORDER BY n.name } AS networks, {
{% for name in typed %}
  {{ name }}: [text IN [trim(literal.{{ name }})] | CASE WHEN text =~ "['\"“].*['\"”]" THEN substring(text, 1, size(text) - 2) ELSE text END][0]{{ "," if not loop.last }}
{% endfor %}
} AS typed
WITH *, [n IN networks | n.name] AS names
{% if "other_network" in typed %}
WITH *, [n IN networks WHERE all(choices IN {{ needs }} WHERE any(need IN choices WHERE need IN {{ offers }})) | n.name] AS able
{% endif %}
{% for name, labels in named.items() %}
// All that is called so, in any network, best choice first.
CALL (literal, typed) {
  UNWIND [trim(literal.{{ name }}), typed.{{ name }}] AS text
  WITH DISTINCT text WHERE text <> ''
  UNWIND {% for label, kind in kinds[nouns[name]].items() %}{{ "\n    + " if not loop.first }}COLLECT { MATCH (x:{{ label }}) WHERE x.id IN [text, toIntegerOrNull(text)] OR x.name = text RETURN {node: x, turn: {{ loop.index }}, kind: "{{ kind }}", unfit: {{ label not in labels }}} }{% endfor %} AS x
  WITH text, x WHERE text IN [toString(x.node.id), x.node.name]
  WITH x {.*, choice: [x.unfit, text <> trim(literal.{{ name }}), text <> toString(x.node.id), x.turn]} ORDER BY x.choice, x.node.id
  RETURN collect(x) AS called_{{ name }}
}
{% endfor %}
// If no network is named, take the one stored last of those that have the names and can answer.
OPTIONAL CALL (*) {
  UNWIND networks AS n
  WITH n WHERE toLower(typed.network) IN ['', toLower(n.name)]
  WITH n, {{ offers }} AS offers,
    COLLECT { MATCH (part)-[:ANALYSIS_OF*0..1]->(n) RETURN max(part.created) }[0] AS written
  RETURN n, [choices IN {{ needs }} WHERE none(need IN choices WHERE need IN offers)][0][0] AS lacks
  ORDER BY n.name = typed.network DESC, {% for name in named %}any(x IN called_{{ name }} WHERE x.node.run IN n.runs) DESC, {% endfor %}lacks IS NULL DESC, {{ promising }} DESC, written DESC LIMIT 1
}
{% for name in named %}
WITH *, [x IN called_{{ name }} WHERE x.node.run IN n.runs] AS here_{{ name }}
WITH *, [x IN here_{{ name }} WHERE x.choice = here_{{ name }}[0].choice | x.node] AS found_{{ name }}
{% endfor %}
WITH *, CASE
  WHEN names = [] THEN 'Nothing is stored yet.'
  WHEN n IS NULL THEN 'There is no network “' + typed.network + '”. Nearest:' + {{ nearest("typed.network", "names") }}
{% if "other_network" in typed %}
  WHEN NOT typed.other_network IN names + '' THEN 'There is no network “' + typed.other_network + '”. Nearest:' + {{ nearest("typed.other_network", "names") }}
  WHEN NOT typed.other_network IN able + '' THEN typed.other_network + ' lacks the analysis that this question needs.'
{% endif %}
  WHEN lacks = 'links' THEN n.name + ' has groups and no links, and this question is about links.'
  WHEN lacks = 'nodes' THEN n.name + ' was not pulled from nodes of your own.'
  WHEN lacks IS NOT NULL THEN n.name + ' has no ' + lacks + ' stored.'
{% for name, labels in named.items() %}
{{ mistakes(name, labels) }}
{% endfor %}
END AS mistake

// Ask the question. Examples are tried in turn until one gives rows.
OPTIONAL CALL (*) {
  WITH COLLECT { MATCH (x:NetworkEntity {run: n.run}) RETURN x LIMIT 1 }[0] AS e WHERE mistake IS NULL
{% if "property" in typed or "attribute" in typed %}
  {{ own_node("OPTIONAL MATCH", given="null") | indent(2) }}
{% endif %}
{% for name in typed if name != "network" %}
  UNWIND CASE typed.{{ name }} WHEN '' THEN {{ examples(name) if name in named else values.get(name, "[]") }} ELSE {{ "found_" ~ name if name in named else "[typed." ~ name ~ "]" }} END AS {{ name }}
{% endfor %}
  WITH {network: n.name{% for name in typed if name != "network" %}, {{ name }}: {{ name }}{{ ".id" if name in named }}{% endfor %}} AS asked,
    'In ' + n.name{% for name in typed if name != "network" %} + ', {{ name | replace("_", " ") }} “' + toString({{ name }}{{ ".name" if name in named }}) + '”'{% endfor %} AS subject
  CALL (asked) {
    {{ body | indent(4) }}
    RETURN collect({{ "{" }}{% for column in columns %}{{ column }}: {{ column }}{{ ", " if not loop.last }}{% endfor %}}) AS rows
  }
  WITH subject, rows WHERE rows <> []
  RETURN subject, rows LIMIT 1
}
UNWIND range(0, coalesce(size(rows[..{{ most }}]), 1) - 1) AS i
RETURN CASE
  WHEN i > 0 THEN ''
  WHEN mistake IS NOT NULL THEN mistake
  WHEN rows IS NULL THEN 'In ' + n.name{% for name in typed if name != "network" %}

    + CASE typed.{{ name }} WHEN '' THEN ', each {{ name | replace("_", " ") }} tried' ELSE ', {{ name | replace("_", " ") }} “' + {{ "found_" ~ name ~ "[0].name" if name in named else "typed." ~ name }} + '”' END{% endfor %} + ': {{ no_rows }}.'
  WHEN size(rows) > {{ most }} THEN subject + '. Only the first {{ most }} rows are shown.'
  ELSE subject
END AS about{% for column in columns %},
  [x IN [rows[i].{{ column }}] | CASE WHEN x IS :: FLOAT AND abs(x) >= 0.1 THEN round(x, 3) ELSE x END][0] AS {{ column }}{% endfor %}
{% if "path" in columns %}, CASE WHEN rows IS NOT NULL AND i = 0 THEN n END AS network{% endif %}
