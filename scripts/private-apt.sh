# shellcheck shell=bash
# Fetches Debian's source packages, or its packages for another architecture, without root and
# without changing the system's own apt state. Source this.

# Downloads and cross-builds are slow, so they are kept outside the checkout.
WEFT_CACHE=${WEFT_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/weft}

# private_apt KIND ARGUMENT...: runs apt-get, which downloads into the current folder.
# KIND is `source`, for `private_apt source source lua5.4`, or an architecture, for
# `private_apt arm64 download libcmocka0`. The archives are the Debian ones that the system uses.
private_apt() {
    local state=$WEFT_CACHE/apt/$1 type=deb architecture=$1
    if [[ $1 == source ]]; then
        type=deb-src architecture=$(dpkg --print-architecture)
    fi
    shift
    local options=(-qq -o "Dir::State=$state" -o "Dir::State::status=$state/status"
        -o "Dir::Cache=$state/cache" -o "Dir::Etc::SourceList=$state/sources.list"
        -o Dir::Etc::SourceParts=- -o "APT::Architecture=$architecture"
        -o "APT::Architectures=$architecture" -o "APT::Sandbox::User=$(id -un)"
        -o Acquire::Languages=none -o Acquire::Retries=3)
    # Debian removes superseded files, so an old index would ask for some that are gone.
    if [[ -z $(find "$state/updated" -mmin -720 2>/dev/null) ]]; then
        mkdir -p "$state/lists/partial" "$state/cache/archives/partial" && : >"$state/status" || return
        # shellcheck disable=SC2016 # these are apt's fields
        apt-get indextargets --format "$type "'$(REPO_URI) $(RELEASE) $(COMPONENT)' \
            'Origin: Debian' 'Created-By: Packages' | sort -u >"$state/sources.list"
        if [[ ! -s $state/sources.list ]]; then
            echo "apt knows no Debian archive: this needs Debian, after an apt-get update" >&2
            return 1
        fi
        apt-get "${options[@]}" --error-on=any update && touch "$state/updated" || return
    fi
    apt-get "${options[@]}" "$@"
}
