# shellcheck shell=sh
# The system's package manager, for the install scripts.

as_root() {
	echo "+ $*" >&2
	if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

package_manager() {
	for manager in apt-get dnf pacman brew; do
		if command -v "$manager" >/dev/null; then echo "$manager" && return; fi
	done
}

refresh_packages() {
	if [ "$(package_manager)" = apt-get ]; then as_root apt-get update -qq; fi
}

install_packages() {
	case $(package_manager) in
	apt-get) as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" ;;
	dnf) as_root dnf install -y "$@" ;;
	pacman) as_root pacman -S --noconfirm "$@" ;;
	brew) brew install "$@" ;;
	*)
		echo "no known package manager was found" >&2
		echo "hint: install these yourself: $*" >&2
		return 1
		;;
	esac
}

# install_missing installs those of the programs that are missing, from packages of the same names.
install_missing() {
	wanted=
	for program in "$@"; do
		command -v "$program" >/dev/null || wanted="$wanted $program"
	done
	[ -n "$wanted" ] || return 0
	refresh_packages
	# shellcheck disable=SC2086
	install_packages ca-certificates $wanted
}
