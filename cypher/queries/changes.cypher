// What has changed, refresh by refresh?
// The newest first, and within one write what you have annotated. before, after, joined and left are ids.
// A write keeps its first 10,000 events, each with up to 100 names in a list, and a network its last 100,000.
// extra: before after joined left before_name after_name joined_names left_names n_joined n_left by before_score after_score
// $since = null: the first day to give, as 2027-01-31
{{ network() }}
MATCH (c:OverlaceChange {network: n.name})
// An event of format 2 has a run, its date on the run's owner, and names in place of ids.
WITH c, c.run IS NULL AS dated, coalesce(c.date, [(n)<-[:ANALYSIS_OF]-(a {run: c.run}) | a.created][0]) AS date
WHERE date >= datetime(coalesce(toString($since), '0001-01-01'))
RETURN date, c.kind AS kind, c.event AS event, coalesce(c.watched, false) AS watched, c.name AS change,
  CASE WHEN dated THEN c.before END AS before, CASE WHEN dated THEN c.after END AS after,
  coalesce(CASE WHEN dated THEN c.joined END, []) AS joined, coalesce(CASE WHEN dated THEN c.left END, []) AS left,
  coalesce(c.before_name, c.before) AS before_name, coalesce(c.after_name, c.after) AS after_name,
  coalesce(c.joined_names, c.joined, []) AS joined_names, coalesce(c.left_names, c.left, []) AS left_names,
  c.n_joined AS n_joined, c.n_left AS n_left, c.by AS by, c.before_score AS before_score, c.after_score AS after_score
ORDER BY date DESC, c.id LIMIT toInteger($limit)
