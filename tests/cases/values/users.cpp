// One name fits within its std::string, and the other lies in memory from malloc.
#include <gc/gc_allocator.h>
#include <gc/gc_cpp.h>
#include <map>
#include <string>

struct Named : gc {
	virtual ~Named() {}
	std::string name = "ann";
};

struct User : Named {
	std::string address = std::string("a street with a long name");
	double score = 1.5;
	int age = -3;
};

using Users = std::map<std::string, User *, std::less<std::string>,
                       gc_allocator<std::pair<const std::string, User *>>>;
Users *users;

int main()
{
	GC_INIT();
	users = new (GC) Users;
	for (int i = 0; i < 100; i++)
		(*users)["key " + std::to_string(i)] = new User;
}
