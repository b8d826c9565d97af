# shellcheck shell=bash
# Completion of vcs for bash 4 and later. It does not need the bash-completion package.

# Sets $answer, or fails, for one of these keys:
#   commands [GROUP]           the words that may come next
#   options COMMAND            its options
#   operands COMMAND           a kind: file, directory, revision or text
#   value COMMAND OPTION       such a kind, or "word" or "list" and then the candidates
#   attached COMMAND OPTION    the same, for a value that may be left out
_vcs_lookup() {
	case $* in
	'value -C') answer=directory ;;
	# @GENERATED@
	*) return 1 ;;
	esac
}

# Sets $words to those up to the cursor, joined again where bash split them at "=" or ":".
_vcs_split() {
	local line=${COMP_LINE:0:COMP_POINT} word blanks

	for word in "${COMP_WORDS[@]:0:COMP_CWORD+1}"; do
		blanks=${line%%[![:space:]]*}
		line=${line:${#blanks}}
		[[ ${#words[@]} != 0 && ! $blanks ]] || words+=('')
		words[${#words[@]} - 1]+=${line:0:${#word}}
		line=${line:${#word}}
	done
}

# _vcs_offer PREFIX CANDIDATE...: offers each that continues $current after PREFIX.
# Not through compgen -W, which would run a command substitution in the name of a ref.
_vcs_offer() {
	local kept=${current%"${current##*["$breaks"]}"} candidate reply

	for candidate in "${@:2}"; do
		[[ $1$candidate == "$current"* ]] || continue
		printf -v reply %q "$candidate"
		reply=$1$reply
		COMPREPLY+=("${reply#"$kept"}")
	done
	[[ ${COMPREPLY[*]} != *= ]] || ((${#COMPREPLY[@]} > 1)) || compopt -o nospace
}

_vcs_offer_answer() {
	local candidates

	IFS=' ' read -ra candidates <<<"$answer"
	_vcs_offer "$1" "${candidates[@]}"
}

# Falls back on files, which several commands take after a revision.
_vcs_offer_revisions() {
	local prefix=$1 names=(HEAD) name

	[[ ! $current =~ ^(.*\.\.|\^) ]] || prefix=${BASH_REMATCH[1]}
	while IFS=' ' read -r _ name; do
		[[ $current == "$prefix"refs* ]] || name=${name#refs/*/}
		names+=("$name")
	done < <("${program[@]}" show-ref 2>/dev/null)
	_vcs_offer "$prefix" "${names[@]}"
	compopt -o default
}

# _vcs_offer_kind PREFIX: offers what $answer describes.
_vcs_offer_kind() {
	local kind=${answer%% *} prefix=$1

	answer=${answer#"$kind"}
	case $kind in
	file) compopt -o default ;;
	directory) compopt -o dirnames ;;
	revision) _vcs_offer_revisions "$prefix" ;;
	word) _vcs_offer_answer "$prefix" ;;
	list)
		[[ $current != *,* ]] || prefix=${current%,*},
		_vcs_offer_answer "$prefix"
		;;
	esac
}

# Reads the words before the current one into $program, $command, $option and $state.
_vcs_parse() {
	local word

	for word in "${words[@]:1:${#words[@]}-2}"; do
		if [[ $option ]]; then
			[[ $command ]] || program+=(-C "${word/#\~\//$HOME/}")
			option=
		elif [[ $state == operands ]]; then
			break
		elif [[ $word == -- ]]; then
			state=operands
		elif [[ $word == -* ]]; then
			! _vcs_lookup value ${command:+"$command"} "$word" || option=$word
		elif [[ ! $command && $word == help ]]; then
			state=help
		elif _vcs_lookup commands ${command:+"$command"}; then
			command+=${command:+ }$word
		fi
	done
}

_vcs() {
	local IFS=$' \t\n' breaks=${COMP_WORDBREAKS//[^=:]/}
	local words=() program current answer command='' option='' state=''

	COMPREPLY=()
	_vcs_split
	program=("${words[0]/#\~\//$HOME/}")
	current=${words[${#words[@]} - 1]}
	_vcs_parse

	if [[ $option ]]; then
		_vcs_offer_kind ''
	elif [[ ! $command && $current == -* ]]; then
		_vcs_offer '' -C --help --version
	elif _vcs_lookup commands ${command:+"$command"}; then
		_vcs_offer_answer ''
	elif [[ $state == help ]]; then
		return 0
	elif [[ $state == operands || $current != -* ]]; then
		_vcs_lookup operands "$command" || return 0
		[[ $state$answer != operandsrevision ]] || answer='file'
		_vcs_offer_kind ''
	elif [[ $current != *=* ]]; then
		_vcs_lookup options "$command" && _vcs_offer_answer ''
	elif _vcs_lookup value "$command" "${current%%=*}" ||
		_vcs_lookup attached "$command" "${current%%=*}"; then
		_vcs_offer_kind "${current%%=*}="
	fi
	return 0
}

complete -F _vcs vcs
