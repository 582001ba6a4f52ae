"""Uses an installed kinescore, and prints what it saw as JSON. Run where there is nothing but loopback."""

import json
import re
import subprocess
import sys
from pathlib import Path
from urllib.request import urlopen

from tests.server import serve


def use(kinescore, video):
    command = [kinescore, "score", video, "--task", "one-foot-left", "--json"]
    seen = {"hold_s": json.loads(subprocess.check_output(command))["scores"]["hold_s"]}
    with serve(kinescore) as server:
        page = urlopen(server.setup_url).read().decode()
        files = re.findall(r'"(/static/[^"]+)"', page)
        script = urlopen(f"{server.url}/static/kinescore/main.js").read().decode()
        files += [f"/static/kinescore/{name}" for name in re.findall(r"assets/[\w.-]+", script)]
        seen["sizes"] = {name: len(urlopen(server.url + name).read()) for name in files}
        seen["schema"] = urlopen(f"{server.url}/api/schema/").read().decode()

        home = {"KINESCORE_HOME": str(server.home)}
        subprocess.run([kinescore, "demo"], env=home, check=True, stdout=subprocess.DEVNULL)
        subprocess.run(
            [kinescore, "export", "demo", "--format", "csv", "--out", "demo.csv"],
            env=home,
            check=True,
            stdout=subprocess.DEVNULL,
        )
    return seen | {"export": Path("demo.csv").read_text(encoding="utf-8-sig")}


if __name__ == "__main__":
    print(json.dumps(use(*sys.argv[1:])))
