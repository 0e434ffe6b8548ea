/* Loads each library that it is given in turn, calls library_make() 100 times, and unloads it. */
#include <dlfcn.h>
#include <stddef.h>

int main(int count, char **arguments)
{
	for (int i = 1; i < count; i++) {
		void *library = dlopen(arguments[i], RTLD_NOW), *(*make)(void);
		if (!library)
			return 1;
		*(void **)&make = dlsym(library, "library_make");
		for (int j = 0; j < 100; j++)
			make();
		dlclose(library);
	}
}
