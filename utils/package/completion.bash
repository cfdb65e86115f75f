# shellcheck shell=bash
# Completion for every wavefuse tool. It reads the tool's --help, so it is never out of date.
_wavefuse() {
  local word=$2 before=$3 command=("$1") help choices
  # bash splits "--flag=value" into three words.
  [[ $word == = ]] && word=
  [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD - 2]}
  ((COMP_CWORD > 1)) && [[ ${COMP_WORDS[1]} == [a-z]* ]] && command+=("${COMP_WORDS[1]}")
  help=$("${command[@]}" --help 2>/dev/null) || help=$("$1" --help 2>/dev/null)

  if [[ $word == -* ]]; then
    local dash=
    [[ $word == --* ]] && dash=-
    choices="$dash-help $dash-version $(sed -n "s/^  \(-[^ ]*\).*/$dash\1/p" <<<"$help")"
  elif [[ $before == -* ]]; then
    before=${before#-}
    choices=$(awk -v flag="-${before#-}" '$1 == flag && $2 == "NAME" {
      sub(/ \(default.*|; also.*/, ""); sub(/.*: /, ""); gsub(/,| or/, ""); print }' <<<"$help")
  elif ((COMP_CWORD == 1)); then
    choices=$(sed -n 's/^[Usage: ]*wavefuse-[a-z]* \([a-z][a-z-]*\) .*/\1/p' <<<"$help")
  fi
  mapfile -t COMPREPLY < <(compgen -W "${choices:-}" -- "$word" | sort -u)
}

complete -o default -F _wavefuse "${BASH_SOURCE[0]##*/}"
