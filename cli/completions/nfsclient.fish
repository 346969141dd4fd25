# Completes @tool@ in fish.

function __nfsclient_complete
    set -l typed (commandline --current-token --cut-at-cursor)
    set -l word (string unescape -- "$typed")
    '@complete@' (commandline --current-process --cut-at-cursor --tokenize) "$word"
    # A command that fish does not know gets local paths.
    or complete --do-complete "__nfsclient_unknown $typed"
end

complete --command @tool@ --no-files --arguments '(__nfsclient_complete)'
