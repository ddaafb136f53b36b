// Which shared things and kinds of link set this group apart?
// members is how many have it, and expected how many would by chance. A network of plain links gives no reasons.
{{ nested_group() }}
UNWIND range(0, coalesce(size(g.reasons), 0) - 1) AS place
RETURN g.reasons[place] AS reason, g.reason_members[place] AS members, g.reason_expected[place] AS expected
ORDER BY place
