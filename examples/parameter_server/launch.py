"""Starts a cluster on this machine: `python launch.py SCRIPT JOB ...`, with one task for each job.

For a TF1 script, write `compatdata run` in place of `python`.

It ends when the last job does. The servers listen on every network interface while it runs.
"""

import json
import os
import socket
import subprocess
import sys

script, *jobs = sys.argv[1:]
sockets = {job: socket.create_server(("127.0.0.1", 0)) for job in jobs}
cluster = {job: [f"127.0.0.1:{held.getsockname()[1]}"] for job, held in sockets.items()}
for held in sockets.values():
    held.close()

tasks = []
try:
    for job in jobs:
        config = json.dumps({"cluster": cluster, "task": {"type": job, "index": 0}})
        environment = {**os.environ, "TF_CONFIG": config}
        tasks.append(subprocess.Popen([sys.executable, script], env=environment))
    sys.exit(tasks[-1].wait())
finally:
    for task in tasks:
        task.kill()
