# Completion for benchfeed. Commands, options and choices come from its --help, so they are always this release's.
# shellcheck shell=bash

# The first word of each entry under a heading of the overview.
_benchfeed_listed() {
  "$1" --help | sed -n "/^$2:/,/^\$/s/^  \([a-z][a-z0-9-]*\).*/\1/p"
}

_benchfeed_offer() {
  mapfile -t COMPREPLY < <(compgen -W "$1" -- "$2")
}

_benchfeed() {
  local program=${1/#\~/$HOME} current=${2#=} previous=$3 commands command word help placeholder
  COMPREPLY=()
  [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
  commands=$(_benchfeed_listed "$program" Commands)
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    [[ -z $command ]] && grep -qxF -- "$word" <<<"$commands" && command=$word
  done
  help=$("$program" "${command:-migrate}" --help)
  placeholder=$(awk -v option="$previous" '/^  --/ && $1 == option && index($0, option "  ") != 3 { print $2 }' <<<"$help")

  if [[ $previous == --source ]]; then
    _benchfeed_offer "$(_benchfeed_listed "$program" Sources)" "$current"
  elif [[ $placeholder == *'|'* ]]; then
    _benchfeed_offer "${placeholder//|/ }" "$current"
  elif [[ $placeholder ]]; then
    return
  elif [[ $current == -* ]]; then
    _benchfeed_offer "--help --version $(sed -n 's/^  \(--[a-z-]*\).*/\1/p' <<<"$help")" "$current"
  elif [[ -z $command ]]; then
    _benchfeed_offer "$commands" "$current"
  else
    _benchfeed_offer "$(sed -n '1s/.*[[ ]\([a-z]*|[a-z|]*\).*/\1/p' <<<"$help" | tr '|' ' ')" "$current"
  fi
}

# Where there is nothing to offer, file names are.
complete -o default -F _benchfeed benchfeed
