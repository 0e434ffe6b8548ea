/* Three tenants, each with its tag, use one site. The objects of the last have no tag. */
#include <gc.h>
#include <gclife-trace.h>
#include <string.h>

struct order {
	char text[100];
};

struct order *orders[3][1000];

static void take_orders(int tenant, const char *tag, int count)
{
	gclife_put_tag(tag, NULL);
	for (int i = 0; i < count; i++)
		orders[tenant][i] = GC_NEW_ATOMIC(struct order);
}

int main(void)
{
	GC_INIT();
	take_orders(0, "shop \"é\"", 300);
	take_orders(1, "bank", 1000);
	for (int i = 0; i < 100; i++)
		GC_FREE(orders[1][i]);
	take_orders(2, "", 70);
	GC_gcollect();
	memset(orders[1], 0, sizeof orders[1]);
	return 0;
}
