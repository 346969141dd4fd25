# shellcheck shell=bash
# What the launchers of real servers share.
PATH=$PATH:/usr/sbin:/sbin
export NFS_VERSIONS=${NFS_VERSIONS:-3}

die() {
	echo "${0##*/}: $*" >&2
	exit 125
}

require() {
	local program
	for program; do
		command -v "$program" >/dev/null || die "$program is not installed"
	done
}

# Runs the script again as process 1 of new namespaces, with loopback and an empty /run.
isolate() {
	local unshare=(unshare --net --mount --uts --pid --fork --mount-proc --kill-child)
	if (($$ == 1)) && [[ ${LAUNCHER_ISOLATED:-} ]]; then
		unset LAUNCHER_ISOLATED
		trap 'die "failed: $BASH_COMMAND"' ERR
		ip link set lo up
		mount -t tmpfs -o mode=755 tmpfs /run
		return
	fi
	[[ $# -ge 2 && -d $1 ]] || die "usage: ${0##*/} DIR COMMAND [ARG...]"
	[[ $NFS_VERSIONS =~ ^(3|4|3,4)$ ]] || die "NFS_VERSIONS must be 3, 4 or 3,4"
	((EUID == 0)) || die "needs root"
	require ip setpriv unshare
	"${unshare[@]}" true || die "cannot create namespaces"
	# unshare ignores SIGTERM, so this shell stays to die of it and take unshare along.
	LAUNCHER_ISOLATED=1 setpriv --pdeathsig KILL "${unshare[@]}" "$BASH" "$0" "$@"
	exit
}

# run_against KIND URL SECURE_URL READONLY_URL COMMAND...
run_against() {
	trap - ERR
	NFSC_TEST_SERVER=$1 NFSC_TEST_URL=$2 NFSC_TEST_SECURE_URL=$3 NFSC_TEST_READONLY_URL=$4 "${@:5}"
}
