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

	# What follows -- is another program's command line.
	if [[ " ${COMP_WORDS[*]:1:COMP_CWORD-1} " == *" -- "* ]]; then
		COMPREPLY=()
		[[ $previous != -- || $word == */* ]] || mapfile -t COMPREPLY < <(compgen -c -- "$word")
		return
	fi
	[[ $command == -* || $COMP_CWORD == 1 ]] && command=stat
	case $previous in
	--group | --counter | --metric | --preset)
		choices=$(_perfcntr_cli_names "$1" "${previous#--}s") ;;
	--format)
		choices=$("$1" "$command" --help 2>/dev/null |
			sed -nE '/^  --format F/ { s/^  --format F|,| or//g; p }') ;;
	--by)
		choices="kernel thread region unit frame"
		[[ $command != run ]] || choices="process frame submit label pass kernel" ;;
	--per)
		choices="frame second row run" ;;
	--decimal)
		choices="point comma" ;;
	--device)
		choices="sim $(compgen -G '/dev/perfcntr*')" ;;
	*)
		if [[ $word == -* ]]; then
			choices=$("$1" "$command" --help 2>/dev/null | sed -nE 's/^  (--[a-z-]+).*/\1/p')
		elif [[ $previous == list ]]; then
			choices="devices groups slots counters metrics presets processes"
		elif ((COMP_CWORD == 1)); then
			choices=$("$1" --help | sed -nE 's/^  ([a-z]+) .*/\1/p')
		fi ;;
	esac
	mapfile -t COMPREPLY < <(compgen -W "${choices:-}" -- "$word")
}

complete -o default -F _perfcntr_cli perfcntr-cli
