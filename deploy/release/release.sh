#!/bin/bash
# Builds the archives, the Debian packages and their checksums from the last commit, into dist/VERSION.
# Needs Go, git, GNU tar, zip and dpkg-deb. It publishes nothing.
set -euo pipefail

fail() {
	echo "release.sh: $1" >&2
	exit 2
}

[[ ${1:-} =~ ^v?([0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.]+)?)$ ]] ||
	fail "usage: release.sh VERSION [OS/ARCH...], with a version such as 1.2.3 or 1.2.3-rc.1"
version=${BASH_REMATCH[1]}
shift
[[ $# -gt 0 ]] || set -- {linux,darwin,windows}/{amd64,arm64}
for target; do
	[[ $target =~ ^(linux|darwin|windows)/(amd64|arm64)$ ]] || fail "$target is not linux, darwin or windows on amd64 or arm64, as in linux/amd64"
done
for tool in go git tar zip dpkg-deb sha256sum; do
	command -v "$tool" >/dev/null || fail "$tool is not installed"
done

cd "$(dirname "$0")/../.."
dist=$PWD/dist/$version
[[ ! -e $dist ]] || fail "$dist exists: remove it, or choose another version"
git diff --quiet HEAD || fail "there are uncommitted changes, which the release would lack: commit or stash them"
# Go's standard library is linked in, security fixes and all.
least=$(sed -n 's/^toolchain //p' go.mod)
printf '%s\n' "$least" "$(go env GOVERSION)" | sort -CV || fail "$(go env GOVERSION) is older than $least: update it, or set GOTOOLCHAIN=auto"

# One commit and one Go release give the same bytes.
SOURCE_DATE_EPOCH=$(git log -1 --format=%ct)
export SOURCE_DATE_EPOCH TZ=UTC LC_ALL=C
umask 022

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
out=$work/out
mkdir "$work/source" "$out"
# An export holds no untracked file, such as a .env with secrets.
git archive HEAD | tar -x --no-same-permissions -C "$work/source"
cd "$work/source"

# archive NAME OS
archive() (
	cd "$work"
	find "$1" -exec touch -d "@$SOURCE_DATE_EPOCH" {} +
	if [[ $2 == windows ]]; then
		find "$1" | sort | zip -qX "$out/$1.zip" -@
	else
		tar --sort=name --owner=0 --group=0 --numeric-owner -czf "$out/$1.tar.gz" "$1"
	fi
)

# package FOLDER ARCH turns the content of an archive into a .deb.
package() {
	local root=$work/deb-$2 documents=$work/deb-$2/usr/share/doc/gatewayd size
	install -D deploy/systemd/gatewayctl "$root/usr/bin/gatewayctl"
	install -Dm644 deploy/systemd/gatewayd.service "$root/usr/lib/systemd/system/gatewayd.service"
	install -Dm644 deploy/systemd/gatewayd.sysusers "$root/usr/lib/sysusers.d/gatewayd.conf"
	install -Dm644 deploy/systemd/gatewayd.default "$root/etc/default/gatewayd"
	mkdir -p "$documents"
	cp -r "$1/." "$documents"
	mv "$documents/gatewayd" "$root/usr/bin/"
	# Systems that strip documentation keep a file of this name.
	cat "$1/LICENSE" "$1/NOTICES.txt" >"$documents/copyright"

	size=$(du -sk --apparent-size "$root" | cut -f1)
	cp -r deploy/release/debian "$root/DEBIAN"
	# With a tilde, 1.2.3~rc.1 sorts before 1.2.3.
	printf 'Version: %s\nArchitecture: %s\nInstalled-Size: %s\n' "${version/-/\~}" "$2" "$size" >>"$root/DEBIAN/control"
	find "$root" -exec touch -d "@$SOURCE_DATE_EPOCH" {} +
	dpkg-deb --root-owner-group -Zgzip --build "$root" "$out/gatewayd_${version}_$2.deb" >/dev/null
}

for target; do
	echo "building $target"
	os=${target%/*} arch=${target#*/}
	name=gatewayd_${version}_${os}_$arch
	GOOS=$os GOARCH=$arch deploy/release/build.sh "$version" "$work/$name"
	cp -r --parents LICENSE ./*.md docs openapi.yaml deploy/{systemd,launchd} deploy/monitoring/{prometheus.yml,rules.yml,dashboard.json} "$work/$name"
	archive "$name" "$os"
	[[ $os != linux ]] || package "$work/$name" "$arch"
done

cd "$out"
sha256sum gatewayd_* | tee SHA256SUMS
mkdir -p "${dist%/*}"
mv "$out" "$dist"
echo "the release is in $dist"
