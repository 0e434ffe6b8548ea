#!/usr/bin/env bats
# The types that `--trace` gives to direct calls of libgc in C++, and to Crystal's private types.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

rows() { report type | jq -r --arg name "$1" '[.rows[] | select(.name | test($name)) | "\(.name)=\(.born)"] | sort | join(", ")'; }

@test "in C++, a call of libgc whose size is one sizeof gets that type" {
	cat >program.cpp <<-'END'
		#include <gc/gc.h>
		namespace shop { struct Item { Item *next; }; template <class T, class U> struct Box { T a; U b; }; }
		struct Point { int x; };
		struct Header { long size; };
		struct Own { static void *operator new(size_t) { return GC_MALLOC(2 * sizeof(long)); } long a, b; };
		void *volatile kept;
		template <class T> T *make() { return GC_NEW(T); }
		void *with_header(size_t size) { return GC_MALLOC(sizeof(Header) + size); }
		void *untyped() { return GC_MALLOC(8); }
		#define TIMES(count) for (int i = 0; i < count; i++) kept =
		int main(int count, char **) {
			Point *point = 0;
			GC_INIT();
			TIMES(1) GC_NEW(shop::Item);
			TIMES(2) GC_NEW_ATOMIC(Point);
			TIMES(3) GC_MALLOC((count + 1) * sizeof point[0]);
			TIMES(4) make<shop::Box<int, char> >();
			TIMES(5) GC_MALLOC(sizeof *point);
			TIMES(6) new Own;
			TIMES(7) with_header(8);
			TIMES(8) GC_REALLOC(untyped(), 100 * sizeof(Header));
			TIMES(9) GC_MALLOC(sizeof(Header[count]));
			char line[count];
			TIMES(10) GC_MALLOC(sizeof line);
		}
	END
	for compiler in 'g++ -std=c++98' 'clang++ -O2 -std=c++20'; do
		CXX=$compiler run -0 gclife c++ --trace -w program.cpp -o program -lgc
		equal "$output" ''
		record_whole '' ./program
		equal "$(rows '^[^(]*$')" 'Own=6, Point=7, Point[]=3, shop::Box<int, char>=4, shop::Item=1'
	done
}

@test "private types of one name in two Crystal files are kept apart" {
	needs crystal
	for part in net:900 disk:50; do
		name=${part%:*}
		cat >"$name.cr" <<-END
			private class Item
			  @${name}_load = Shared.new
			end
			private LIST = [] of Item
			def $name
			  ${part#*:}.times { LIST << Item.new }
			end
		END
	done
	printf '%s\n' 'class Shared; @n = 1; end' 'require "./net"' 'require "./disk"' net disk >program.cr
	gclife crystal --trace build program.cr
	record_whole --heap ./program
	equal "$(rows '(Item\)?|Shared)$')" \
		'Shared=950, disk.cr:Array(Item)=1, disk.cr:Item=50, net.cr:Array(Item)=1, net.cr:Item=900'
	equal "$(gclife why trace Shared | grep -o '@[a-z]*_load' | xargs)" '@net_load @disk_load'
}
