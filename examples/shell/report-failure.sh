#!/bin/sh
# Runs a command, and if it fails, files the end of its output with a Loopback Hub. Needs curl.
#
#   LOOPBACK_PROJECT=shop ./report-failure.sh "Unit tests" npm test
#
# It exits with the command's status, whatever becomes of the report. Failures of one step are counted on one item.
#
#   LOOPBACK_PROJECT   the project's slug (required)
#   LOOPBACK_URL       the hub; http://127.0.0.1:7077 by default
#   LOOPBACK_RELEASE   what was built; the commit by default
#   LOOPBACK_TRIES     how often to try the hub; 4 by default
set -u

say() { printf 'report-failure: %s\n' "$*" >&2; }

if [ $# -lt 2 ]; then
  say 'Usage: report-failure.sh <step name> <command> [arguments]'
  exit 2
fi
step=$1
shift

work=$(mktemp -d) || exec "$@"
trap 'rm -rf "$work"' EXIT
# A cancelled job is not a failure of the step.
trap 'exit 130' INT
trap 'exit 143' TERM

# A pipeline's status is that of its last command, so the real one goes through a file.
{
  ("$@") 2>&1
  echo $? >"$work/status"
} | tee "$work/output"
status=$(cat "$work/status") || status=1
[ "$status" != 0 ] || exit 0

if [ -z "${LOOPBACK_PROJECT:-}" ]; then
  say 'Not reported: set LOOPBACK_PROJECT.'
  exit "$status"
fi

hub=${LOOPBACK_URL:-http://127.0.0.1:7077}
release=${LOOPBACK_RELEASE:-${GITHUB_SHA:-${CI_COMMIT_SHA:-$(git rev-parse --verify --quiet HEAD 2>/dev/null)}}}
job_url=${CI_JOB_URL:-${BUILD_URL:-}}
if [ -n "${GITHUB_RUN_ID:-}" ]; then
  job_url="${GITHUB_SERVER_URL:-}/${GITHUB_REPOSITORY:-}/actions/runs/$GITHUB_RUN_ID"
fi
key=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')

# The hub reads forms as well as JSON, so curl does all the escaping. From here on the arguments are curl's.
set -- --data-urlencode "project=$LOOPBACK_PROJECT" \
  --data "source=ci&reporter=system&type=backend&severity=p1" \
  --data-urlencode "title=CI failed: $step" \
  --data-urlencode "body=\`$*\` exited with status $status." \
  --data-urlencode "fingerprint=ci:$step" \
  --data-urlencode "release=$release" \
  --data-urlencode "url=$job_url"

# Output is treated as bytes, since it need not be valid text. Colour codes are removed.
escape=$(printf '\033')
tail -n 50 "$work/output" | LC_ALL=C tr -d '\000\r' | LC_ALL=C sed "s/$escape\[[0-9;?]*[A-Za-z]//g" |
  LC_ALL=C cut -b 1-3000 >"$work/tail"
while IFS= read -r line; do
  set -- "$@" --data-urlencode "console=$line"
done <"$work/tail"

try=1
while :; do
  : >"$work/answer"
  code=$(curl --silent --show-error --connect-timeout 10 --max-time 30 --output "$work/answer" \
    --write-out '%{http_code}' --header "Idempotency-Key: $key" "$@" --url "${hub%/}/ingest")
  case $code in
    201)
      receipt=$(sed -n 's/.*"receipt":"\([^"]*\)".*/\1/p' "$work/answer")
      say "Reported as ${receipt%.*}. Its status: ${hub%/}/receipts/$receipt"
      break
      ;;
    000 | 408 | 429 | 5??)
      if [ "$try" -lt "${LOOPBACK_TRIES:-4}" ]; then
        sleep "$((try * try))"
        try=$((try + 1))
        continue
      fi
      ;;
  esac
  say "Not reported to $hub (HTTP $code). $(head -c 500 "$work/answer")"
  break
done
exit "$status"
