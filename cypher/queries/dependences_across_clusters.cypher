// Which of the strongest dependences reach from one cluster into another?
{{ every("home", "DependenceCluster", needs="clusters") }}
MATCH (home)<-[:IN_CLUSTER]-(a:NetworkEntity)-[d:DEPENDENCE]->(b:NetworkEntity)-[:IN_CLUSTER]->(away:DependenceCluster)
WHERE d.run = home.run AND away.run = home.run AND away <> home
RETURN a.name AS source, b.name AS target, d.score AS score, home.name AS source_cluster, away.name AS target_cluster
ORDER BY round(score, 9) DESC, a.id, b.id LIMIT toInteger($limit)
