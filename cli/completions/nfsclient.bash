# shellcheck shell=bash
# Completes the tools in bash, with or without bash-completion.

# COMP_WORDS is split at colons and keeps its quotes, so this reads the line anew, expanding
# nothing. It sets the caller's
#   words       the arguments so far, without quotes or redirections
#   word        likewise, the one at the cursor
#   replaced    the end of the line that readline will replace, as typed
#   quote       the quote that is open
#   redirected  whether `word` follows < or >
_nfsclient_read_line() {
	local line=${COMP_LINE:0:COMP_POINT} i char start=0 outer_start began=''
	for ((i = 0; i < ${#line}; i++)); do
		char=${line:i:1}
		if [[ $char == "$quote" ]]; then
			quote='' start=$outer_start
		elif [[ $quote$char == \\ || $quote${line:i:2} == \"\\[\$\`\"\\] ]]; then
			((++i < ${#line})) || line=${line%\\}
			word+=${line:i:1} began=yes
		elif [[ $quote ]]; then
			word+=$char
		elif [[ $char == [\'\"] ]]; then
			outer_start=$start quote=$char start=$((i + 1)) began=yes
		elif [[ $char == [[:space:]\<\>] ]]; then
			if [[ $began ]]; then
				[[ $redirected ]] || words+=("$word")
				redirected=
			fi
			[[ $char != [\<\>] ]] || redirected=yes
			word='' began='' start=$((i + 1))
		else
			word+=$char began=yes
			[[ $COMP_WORDBREAKS == *"$char"* ]] || continue
			# Readline keeps a @ or $ with what follows it.
			[[ $char == [@\$] ]] && start=$i || start=$((i + 1))
		fi
	done
	replaced=${line:start}
}

# Quotes each line of the input, for a place inside this quote or outside any.
_nfsclient_quote() {
	case $1 in
	\') sed "s/'/'\\\\''/g" ;;
	\") sed 's/[$`"\\]/\\&/g; s/!/"\\!"/g' ;;
	*) sed 's/[][ !"#$&'\''()*;<>?\\^`{|}~]/\\&/g' ;;
	esac
}

_nfsclient() {
	local words=() word='' replaced='' quote='' redirected='' found
	COMPREPLY=()
	_nfsclient_read_line
	if [[ $redirected ]] || ! found=$('@complete@' "${words[@]}" "$word"); then
		compopt -o default
		return
	fi
	[[ $found ]] || return 0
	mapfile -t COMPREPLY < <(cut -f 1 <<<"$found")

	# A second tab only shows the candidates: of a path, the last name will do.
	if ((COMP_TYPE == 63)); then
		[[ $word != */* ]] || COMPREPLY=("${COMPREPLY[@]#"${word%/*}/"}")
		return
	fi
	[[ ${COMPREPLY[0]} != *[/=:] ]] || compopt -o nospace
	mapfile -t COMPREPLY < <(printf '%s\n' "${COMPREPLY[@]#"$word"}" | _nfsclient_quote "$quote")
	COMPREPLY=("${COMPREPLY[@]/#/"$replaced"}")

	# Readline takes a quote at either end for the one around the word, so give it those.
	[[ ${COMPREPLY[0]} != "$quote"* ]] || COMPREPLY=("${COMPREPLY[@]/#/$quote}")
	[[ ${#COMPREPLY[@]} != 1 || ${COMPREPLY[0]} != *"$quote" ]] || COMPREPLY[0]+=$quote
}

complete -F _nfsclient nfscat nfscp nfsls nfsmount nfstool
