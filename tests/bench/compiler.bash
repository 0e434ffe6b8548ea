# shellcheck shell=bash
# shellcheck disable=SC2154 # run sets the variables
# A large real program: the Nim 2.2 compiler on libgc, checking its own sources. NIM2 names the
# compiler of conda-forge's package, which has those. BENCH_CACHE names a folder to keep the builds
# in, which take some minutes each.

[ -n "${NIM2-}" ] || { echo "the part compiler needs NIM2, the nim of conda-forge's package" >&2 && exit 2; }
builds=${BENCH_CACHE:-$PWD}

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

check=(check --hints:off --warnings:off --lib:"$builds/src/lib" "$builds/src/compiler/nim.nim")
plain=("$builds/nim.plain" "${check[@]}") nim=("$builds/nim.traced" "${check[@]}")

cc -O2 -shared -fPIC "$tests/programs/count.c" -o count.so
# shellcheck disable=SC2016 # for the inner shell
COUNT_FILE=$PWD/count recorded '' time -f %M -o traced.kb sh -c 'LD_PRELOAD=$0:$LD_PRELOAD exec "$@"' "$PWD/count.so" "${nim[@]}"
agree "the compiler's objects" "$(fact .total.born)" "$(jq -s add count)"
remark 'the Nim compiler, objects, as counted independently' "$(fact '.total.born / 1e6')" ' million'

cost 'the Nim compiler, every object' 1.15 '' "${nim[*]@Q}" "${plain[*]@Q}"
show 'the Nim compiler, trace size for each object' "$(bytes_for_each)" B 'at most' 4
report_against_run 'the Nim compiler'
tune_errors 'the Nim compiler' "${nim[@]}"
show 'the Nim compiler, peak memory' "$(jq -n "$(cat traced.kb) / $(resident "${plain[@]}")")" x 'at most' 1.3
