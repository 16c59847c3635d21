"""Run a test program, and fail it if it hangs: limit.py PROGRAM [ARGUMENT...]."""
import subprocess
import sys

SECONDS = 480

try:
    sys.exit(subprocess.run(sys.argv[1:], timeout=SECONDS, check=False).returncode)
except subprocess.TimeoutExpired:
    sys.exit(f"timed out after {SECONDS} seconds")
