# shellcheck shell=bash
# SPDX-License-Identifier: MIT
# Asks the program itself for its commands, options and names.

# Lists one column of `list WHAT`, for the device on the command line.
_perfcntr_cli_names() {
	local i device=${PERFCNTR_DEVICE:-}

	[[ $COMP_LINE =~ --device[=\ ]+([^ ]+) ]] && device=${BASH_REMATCH[1]}
	for i in "$device" sim; do
		"$1" list "$2" ${i:+--device "$i"} --format json 2>/dev/null |
			sed -nE 's/.*"(name|group)": ?"([A-Za-z0-9_.]+)".*/\2/p' | grep . && return
	done
}

_perfcntr_cli() {
	local word=$2 previous=$3 command=${COMP_WORDS[1]} choices

	[[ $command == -* || $COMP_CWORD == 1 ]] && command=stat
	case $previous in
	--group | --counter | --metric | --preset)
		choices=$(_perfcntr_cli_names "$1" "${previous#--}s") ;;
	--format)
		choices="table csv json perfetto html recording" ;;
	--by)
		choices="process frame submit label pass kernel thread region unit" ;;
	--device)
		choices="sim $(compgen -G '/dev/perfcntr*')" ;;
	list)
		choices="devices groups slots counters metrics presets processes" ;;
	*)
		if [[ $word == -* ]]; then
			choices=$("$1" "$command" --help 2>/dev/null | sed -nE 's/^  (--[a-z-]+).*/\1/p')
		elif ((COMP_CWORD == 1)); then
			choices=$("$1" --help | sed -nE 's/^  ([a-z]+) .*/\1/p')
		fi ;;
	esac
	mapfile -t COMPREPLY < <(compgen -W "${choices:-}" -- "$word")
}

complete -o default -F _perfcntr_cli perfcntr-cli
