#compdef vcs

# @GENERATED@

# Falls back on files, which several commands take after a revision.
_vcs_revisions() {
	local -a names expl

	if ((!${words[(I)--]} || ${words[(I)--]} >= CURRENT)); then
		names=(${${(f)"$($program show-ref 2>/dev/null)"}#* })
		compset -P '*..' || compset -P '\^'
		[[ $PREFIX == refs* ]] || names=(HEAD ${names#refs/*/})
		_wanted revisions expl revision compadd -a names && return
	fi
	_files
}

# _vcs_commands [GROUP]
_vcs_commands() {
	local -a entries
	local entry name

	for entry in $summaries; do
		name=${entry%%:*}
		if (($#)); then
			[[ $name == "$1 "* ]] && entries+=(${entry#* })
		elif [[ $name == *' '* ]]; then
			entries+=("${name% *}:A group of commands")
		else
			entries+=($entry)
		fi
	done
	typeset -U entries
	_describe -t commands command entries
}

_vcs() {
	local -a program=(${(Q)words[1]/#\~\//$HOME/}) summaries specifications
	local name helping

	_vcs_summaries
	shift words && ((CURRENT--))
	while [[ $words[1] == -C ]] && ((CURRENT > 1)); do
		((CURRENT > 2)) || { _files -/; return }
		program+=(-C ${(Q)words[2]/#\~\//$HOME/})
		shift 2 words && ((CURRENT -= 2))
	done
	if [[ $words[1] == help ]] && ((CURRENT > 1)); then
		helping=yes
		shift words && ((CURRENT--))
	fi

	name=$words[1]
	if ((CURRENT == 1)); then
		[[ $PREFIX == -* ]] && compadd -- -C --help --version || _vcs_commands
		return
	elif [[ -n ${(M)summaries:#"$name "*} ]]; then
		((CURRENT > 2)) || { _vcs_commands $name; return }
		shift words && ((CURRENT--))
		name+=" $words[1]"
	fi
	[[ -z $helping ]] && _vcs_specifications $name &&
		_arguments -s -S : '(- *)--help[explain the command]' $specifications
}

_vcs "$@"
