# shellcheck shell=bash
# shellcheck disable=SC2154 # run sets the variables
# A large real program: the Nim 2.2 compiler on libgc, checking its own sources. NIM2 names the
# compiler of conda-forge's package, which has those. BENCH_CACHE names a folder to keep the builds
# in, which take some minutes each.

[ -n "${NIM2-}" ] || { echo "the part compiler needs NIM2, the nim of conda-forge's package" >&2 && exit 2; }
builds=${BENCH_CACHE:-$PWD}
few=$((rounds < 5 ? rounds : 5))

# The package lacks the folder dist, whose two modules are in the library too.
copy_sources() {
	local package checksums=$builds/src/dist/checksums/src/checksums
	package=$(dirname "$(realpath "$(command -v "$NIM2")")")/..
	mkdir -p "$checksums"
	cp -ru "$package"/{compiler,config,doc,lib} "$builds/src"
	cp -u "$package"/lib/{pure/md5,std/sha1}.nim "$checksums"
}

# build NAME OPTION. Nim compiles again only what changed, and gclife all, if it changed itself.
build() {
	NIM=$NIM2 gclife nim "$2" c --hints:off --warnings:off --lib:lib -u:nimPreviewProcConversion \
		-d:release --opt:none --passC:-O1 --nimcache:"$builds/cache.$1" -o:"$builds/nim.$1" compiler/nim.nim
}

copy_sources
(cd "$builds/src" && build plain --mm:boehm && build traced --trace)
ln -s "$builds"/nim.{plain,traced} "$builds/src" . 2>/dev/null || true
