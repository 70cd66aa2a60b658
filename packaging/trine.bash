# Bash completion for trine. Commands and options come from its --help; other words are files.

_trine_values() {
  case $1 in
    --arch) echo ucpu a64 rv64 rv32 ;;
    --dialect) echo gnu apple listing rars venus ;;
    --engine) echo jit interp ;;
    --format) echo elf bin hex ;;
    --log-level) echo DEBUG INFO WARNING ERROR CRITICAL ;;
  esac
}

_trine() {
  local program=${1/#\~\//$HOME/} word=$2 before=$3 help=(--help) values
  COMPREPLY=()
  # Bash makes the `=` of --name=value a word of its own.
  [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD - 2]}
  [[ ${COMP_WORDS[1]} == as ]] && help=(as --help)
  [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " == *" -- "* ]] && return

  values=$(_trine_values "$before")
  if [[ $values ]]; then
    mapfile -t COMPREPLY < <(compgen -W "$values" -- "$word")
  elif [[ $before == --dir || $before == -I ]]; then
    mapfile -t COMPREPLY < <(compgen -d -- "$word")
  elif [[ $word == -* ]]; then
    values=$("$program" "${help[@]}" | grep -oE ' --?[a-zA-Z][a-z-]*=?')
    mapfile -t COMPREPLY < <(compgen -W "$values --help --version" -- "$word")
    [[ ${COMPREPLY[*]} == *= ]] && compopt -o nospace 2>/dev/null
  elif ((COMP_CWORD == 1)); then
    values=$("$program" --help | sed -nE 's/^(Usage:)? +trine ([a-z]+) .*/\2/p')
    mapfile -t COMPREPLY < <(compgen -W "$values" -f -- "$word")
  fi
  return 0
}

complete -o default -o filenames -F _trine trine
