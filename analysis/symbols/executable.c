#include "executable.h"

#include "file_search.h"

const char *executable_language(const char *path)
{
	static const char *const signs[][2] = {{"crystal", "__crystal_"},
	                                       {"v", "V panic: "},
	                                       {"nim", "fatal.nim"},
	                                       {"c++", "libstdc++.so"}};
	for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
		if (file_contains(path, signs[i][1]))
			return signs[i][0];
	return "cc";
}
