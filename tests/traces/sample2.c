/*
 * The program behind the stored traces of versions 2 to 6, built with --trace=objects,calls and
 * recorded with --heap --count '*' --time grow --calls 'grow with arguments,return' --calls main.
 */
#include <gc.h>
#include <gclife-trace.h>

struct leaf {
	struct leaf *next;
};

struct leaf *kept;

static int grow(int count)
{
	for (int i = 0; i < count; i++) {
		struct leaf *leaf = GC_NEW(struct leaf);
		leaf->next = kept;
		kept = leaf;
	}
	return count;
}

int main(void)
{
	struct gclife_envelope envelope;
	GC_INIT();
	grow(5);
	gclife_put_tag("second", NULL);
	gclife_put_token(1);
	gclife_send(&envelope, "self");
	gclife_receive(&envelope, "self");
	gclife_probe(1, .integers = {grow(7)});
	gclife_print("done");
}
