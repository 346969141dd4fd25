# One script finds the candidates, and a small file for each shell calls it.
dist_pkgdata_SCRIPTS = cli/completions/complete

bashcompletiondir = $(datadir)/bash-completion/completions
fishcompletiondir = $(datadir)/fish/vendor_completions.d
zshcompletiondir = $(datadir)/zsh/site-functions

# Bash and fish look for a file with the command's name.
bashcompletion_DATA = $(addprefix cli/completions/bash/,$(bin_PROGRAMS:$(EXEEXT)=))
fishcompletion_DATA = $(addsuffix .fish,$(subst /bash/,/fish/,$(bashcompletion_DATA)))
zshcompletion_DATA = cli/completions/zsh/_nfsclient

FILL_COMPLETION = $(AM_V_GEN)$(MKDIR_P) $(@D) && \
	sed -e 's|[@]complete@|$(pkgdatadir)/complete|' -e 's|[@]tool@|$(basename $(@F))|' $< >$@

$(bashcompletion_DATA): cli/completions/nfsclient.bash Makefile
	$(FILL_COMPLETION)
$(fishcompletion_DATA): cli/completions/nfsclient.fish Makefile
	$(FILL_COMPLETION)
$(zshcompletion_DATA): cli/completions/nfsclient.zsh Makefile
	$(FILL_COMPLETION)

CLEANFILES += $(bashcompletion_DATA) $(fishcompletion_DATA) $(zshcompletion_DATA)
EXTRA_DIST += cli/completions/nfsclient.bash cli/completions/nfsclient.fish \
	cli/completions/nfsclient.zsh
