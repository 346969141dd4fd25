#compdef nfscat nfscp nfsls nfsmount nfstool

local found line text word
local -a ends unfinished

# The word so far, without its quotes: one that is still open has been taken off PREFIX.
word=${(Q)${:-$compstate[quote]$PREFIX$compstate[quote]}}
if ! found=$('@complete@' "${(@Q)words[1,CURRENT-1]}" "$word"); then
	_files
	return
fi

# Of a path or a list, only the last part is shown.
local head=${(M)word##*[/,]}

for line in ${(f)found}; do
	text=${${line%%$'\t'*}#$head}
	line=${${text//\\/\\\\}//:/\\:}${${line#*$'\t'}:+:${line#*$'\t'}}
	if [[ $text == *[/=:] ]]; then
		unfinished+=($line)
	else
		ends+=($line)
	fi
done
_describe argument ends -p "$head" -- unfinished -p "$head" -S ''
