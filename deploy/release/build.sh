#!/bin/sh
# Usage, from the top of the repository: [GOOS=... GOARCH=...] build.sh VERSION FOLDER
# Puts a static gatewayd in FOLDER, and NOTICES.txt with the licences of all that is linked into it.
set -eu
version=$1 out=$2
export CGO_ENABLED=0 LC_ALL=C

mkdir -p "$out"
go build -trimpath -ldflags "-s -w -X main.version=$version" -o "$out/" ./cmd/gatewayd

# quote TITLE FILE
quote() {
	printf '\n======== %s ========\n\n' "$1"
	cat "$2"
}

goroot=$(go env GOROOT)
modules=$(go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}} {{.Dir}}{{end}}{{end}}' ./cmd/gatewayd)
{
	echo "gatewayd includes the following work of others."
	quote "Go $(go env GOVERSION)" "$goroot/LICENSE"

	# Embedded data carries its own notices.
	find audit catalogcache server upstream -name 'NOTICE*' | sort | while read -r file; do
		quote "$file" "$file"
	done

	# Notices in a module's subfolders are for code that it took from elsewhere.
	echo "$modules" | sort -u | while read -r module release folder; do
		files=$(cd "$folder" && find . -type f ! -name '*.go' ! -path '*/testdata/*' \
			\( -iname 'LICEN[CS]E*' -o -iname 'COPYING*' -o -iname 'NOTICE*' \) | sort)
		if [ -z "$files" ]; then
			echo "build.sh: $module $release has no licence file" >&2
			exit 1
		fi
		echo "$files" | while read -r file; do
			quote "$module $release: ${file#./}" "$folder/$file"
		done
	done
} >"$out/NOTICES.txt"
