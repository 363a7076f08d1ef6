# shellcheck shell=bash
# Readies a bash or zsh terminal for the workshop. From the root of the checkout:
#   source docs/workshop/start.sh      checks the prerequisites
#   source docs/workshop/start.sh 3    also starts part 3

checkout=$PWD

headway() {
  node "$checkout/dist/headway.js" "$@"
}

check_prerequisites() {
  local missing=''
  node -e 'const [major, minor] = process.versions.node.split("."); process.exit(major * 100 + +minor < 2019 ? 1 : 0)' \
    2>/dev/null || missing="$missing\n- Install Node 20.19 or later."
  curl --retry-all-errors --version >/dev/null 2>&1 || missing="$missing\n- Install curl 7.71 or later."
  jq --version >/dev/null 2>&1 || missing="$missing\n- Install jq."
  [ -f "$checkout/dist/headway.js" ] || missing="$missing\n- Go to the root of the checkout, and run: npm run setup"
  # They would override the workshop's .env, and could send its messages to a real stream.
  ! env | grep -q '^KAFKA_' || missing="$missing\n- Unset your KAFKA_ variables."
  [ -z "$missing" ] || { printf 'Before you start:%b\n' "$missing"; return 1; }
}

# serve READY_FILE COMMAND...: runs a server in the background, and waits until it has written the file.
serve() {
  local ready_file=$1 log=$2.log
  shift
  echo "headway $*"
  node "$checkout/dist/headway.js" "$@" >"$1.out" 2>"$log" &
  servers+=("$!")
  until [ -s "$ready_file" ]; do
    kill -0 "$!" 2>/dev/null || { cat "$log"; return 1; }
    sleep 0.1
  done
}

stop_servers() {
  local server
  for server in "${servers[@]}"; do
    kill "$server" 2>/dev/null && wait "$server"
  done
  servers=()
}

start_simulator() {
  serve simulate.out simulate --size 200 --requests-per-board 1
}

start_emulator() {
  serve .env emulator --ephemeral --kafka-port 0 --stream workshop/arrivals:1 --env-out .env || return
  control=http://127.0.0.1:4599/_emulator
  stream_id=$(curl -s "$control/streams" | jq -r '.[0].stream_id')
  # shellcheck disable=SC2034 # The workshop's commands use it.
  messages=http://127.0.0.1:4599/20180418/streams/$stream_id/messages
}

# part NUMBER: stops the last part's servers, and starts this part's in a new folder.
part() {
  stop_servers
  cd "$checkout" || return
  case $1 in
    1 | 8) return ;;
    [2-7]) ;;
    *) echo 'Give a part from 1 to 8.'; return 1 ;;
  esac
  local folder=$checkout/.headway/workshop/part-$1
  rm -rf "$folder" && mkdir -p "$folder" && cp docs/workshop/*.mjs "$folder" && cd "$folder" || return
  case $1 in
    2) start_simulator ;;
    3 | 7) start_simulator && start_emulator ;;
    4 | 5) start_emulator ;;
  esac
}

check_prerequisites && echo 'You are ready.' && if [ $# -gt 0 ]; then part "$1"; fi
