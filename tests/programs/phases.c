/* Two kinds of object with a wait between them. A thousand of the first stay, and ten of the
 * second. */
#include <gc.h>
#include <unistd.h>

struct early {
	struct early *next;
	char rest[56];
};

struct late {
	struct late *next;
	char rest[8];
};

struct early *earlies;
struct late *lates;

static void start_up(void)
{
	for (int i = 0; i < 3000; i++) {
		struct early *early = GC_NEW(struct early);
		early->next = earlies;
		earlies = i < 1000 ? early : earlies;
	}
}

static void wind_down(void)
{
	for (int i = 0; i < 5000; i++) {
		struct late *late = GC_NEW(struct late);
		late->next = lates;
		lates = i < 10 ? late : lates;
		if (i >= 10)
			GC_FREE(late);
	}
}

int main(void)
{
	GC_INIT();
	start_up();
	GC_gcollect();
	usleep(300 * 1000);
	wind_down();
	GC_gcollect();
}
