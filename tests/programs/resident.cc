/* The faults of resident.c in C++. A second argument asks for the cure that the finding gives. */
#include <fstream>
#include <gc/gc_cpp.h>
#include <unistd.h>
#include <vector>

/* No destructor is ever run for a class that is derived only from gc. */
struct Request : gc {
	std::vector<char> body = std::vector<char>(32000);
};

/* Its memory is two steps away. */
struct Cipher : gc_cleanup {
	std::vector<std::vector<char>> rounds{4, std::vector<char>(25000)};
};

struct Log : gc_cleanup {
	std::ifstream stream{"/dev/null"};
};

static bool cures;

template <class Type> static void use(Type *object)
{
	if (cures)
		delete object;
}

int main(int argc, char **argv)
{
	GC_INIT();
	GC_expand_hp(4 << 20);
	const std::string fault = argv[1];
	cures = argc > 2;
	for (int i = 0; fault == "leak" && i < 1000; i++) {
		use(new Request);
		usleep(i % 10 ? 0 : 2000);
	}
	for (int i = 0; fault == "wrappers" && i < 200; i++)
		use(new Cipher); /* guilty of wrappers */
	for (int i = 0; fault == "descriptors" && i < 200; i++)
		use(new Log); /* guilty of descriptors */
}
