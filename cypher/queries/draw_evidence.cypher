// What does the evidence for this group look like in your own graph?
// The members' own nodes, what joins them, and the nodes that they share, but for the common ones.
// The query evidence has the same as a table, and says what is common and who was not found.
{% include "evidence_steps.cypher" %}

WHERE NOT common
UNWIND steps AS step
UNWIND step.paths AS path
RETURN path
ORDER BY strength DESC, direct, size(steps) DESC, names, elementId(step.carriers[0]) LIMIT toInteger($limit)
