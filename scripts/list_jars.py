"""Print the manifest of a Neo4j release: each jar's coordinates, size and SHA-256. Needs Maven.

python scripts/list_jars.py 5.26.30 5.24.0 > overlace/server/jars.tsv
"""

import hashlib
import re
import subprocess
import sys
import tempfile
from pathlib import Path

POM = """<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>overlace</groupId><artifactId>jars</artifactId><version>1</version>
  <dependencies>
    <dependency>
      <groupId>org.neo4j</groupId><artifactId>neo4j</artifactId><version>{}</version>
    </dependency>
    <dependency>
      <groupId>org.neo4j.client</groupId><artifactId>neo4j-browser</artifactId><version>{}</version>
    </dependency>
  </dependencies>
</project>"""
LINE = re.compile(r"(\S+?):(\S+?):jar:(?:(\S+?):)?([^:\s]+):(?:compile|runtime):(.+?\.jar)")


def main(server_version: str, browser_version: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "pom.xml").write_text(POM.format(server_version, browser_version))
        options = ["includeScope=runtime", "outputAbsoluteArtifactFilename", "outputFile=list"]
        command = ["mvn", "-q", "-B", "dependency:list", *(f"-D{option}" for option in options)]
        subprocess.run(command, cwd=folder, stdout=sys.stderr, check=True)
        listing = Path(folder, "list").read_text()
    for group, artifact, classifier, version, path in sorted(LINE.findall(listing)):
        content = Path(path).read_bytes()
        digest = hashlib.sha256(content).hexdigest()
        print(group, artifact, version, classifier, len(content), digest, sep="\t")


if __name__ == "__main__":
    main(*sys.argv[1:])
