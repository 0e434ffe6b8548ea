#include "hosts/host.h"
#include "suites.h"

static const char prelude[] =
        "struct node { struct node *next, **all; struct leaf *leaves[4]; union { long *n; }; };"
        "typedef struct node node_t, *link; typedef struct { short *x; } anon;"
        "static struct node *global; void other(struct wrong *p) { struct wrong *q; }"
        "void f(const struct node *const given, int n) {";

/* Statements, and the type that they allocate. */
static const char *const examples[][2] = {
        {"GC_malloc(sizeof(struct node));", "struct node"},
        {"GC_malloc(n * sizeof(const unsigned long));", "unsigned long"},
        {"GC_malloc(sizeof(struct node*) * n);", "struct node *"},
        {"GC_malloc(sizeof(int[4]));", "int[4]"},
        {"GC_malloc(sizeof(node_t));", "node_t"},
        {"GC_malloc((n * (sizeof(int))) + sizeof(anon));", "anon"},
        {"GC_malloc(__builtin_offsetof(struct node, all) + n);", "struct node"},
        {"(struct leaf *)GC_malloc(sizeof(struct node));", "struct node"},
        {"(struct leaf *)(GC_malloc(n));", "struct leaf"},
        {"(link)GC_malloc(n);", "struct node"},
        {"struct leaf *p = GC_malloc(sizeof *p);", "struct leaf"},
        {"struct leaf *a = 0, **p = GC_malloc(sizeof(*p));", "struct leaf *"},
        {"node_t a, *p; p = GC_malloc(16);", "node_t"},
        {"link p = GC_malloc(sizeof p[0]);", "struct node"},
        {"struct leaf *p; { anon *p; } GC_malloc(sizeof *p);", "struct leaf"},
        {"struct leaf *p; n = n * p; GC_malloc(sizeof *p);", "struct leaf"},
        {"for (anon *p = 0;;) GC_malloc(sizeof *p->x);", "short"},
        {"GC_malloc(sizeof *given);", "struct node"},
        {"GC_malloc(sizeof(__typeof__(*global)));", "struct node"},
        {"GC_malloc(sizeof *global->next->leaves[n]);", "struct leaf"},
        {"global->next->n = GC_malloc(8);", "long"},
        {"*global->all = GC_malloc(8);", "struct node"},
        {"GC_realloc(global, sizeof(anon));", "anon"},
        {"(GC_malloc)(sizeof(anon));", "anon"},
        {"anon *p; for (link p = 0;;) {} GC_malloc(sizeof *p);", "anon"},
        {"anon *p; for (link p = 0;;) if (n) n++; else GC_malloc(sizeof *p);", "struct node"},
        {"int table[10]; GC_malloc(sizeof table);", "int"},
        {"int t[9]; GC_malloc(sizeof t / sizeof t[0] * sizeof(anon));", "anon"},
        {"GC_malloc(sizeof *p);", NULL},
        {"char *text = GC_malloc_atomic(n);", NULL},
        {"struct { int x; } *p = GC_malloc(sizeof *p);", NULL},
        {"if (n) GC_malloc(n);", NULL},
        {"global = wrap(GC_malloc(n));", NULL},
};

START_TEST(reads_the_type)
{
	g_autofree char *source = g_strconcat(prelude, examples[_i][0], "}", NULL);
	g_autoptr(GString) result =
	        host_rewrite(source, strlen(source), "t.c", &host_c, TRACE_OBJECTS, NULL, NULL);
	struct gclife_emitter *emitter = gclife_emit_new("c");
	g_autofree char *expected = g_strdup_printf("\"t.c\", \"f\", %s, \"c\", 0, 0}",
	                                            gclife_emit_string(emitter, examples[_i][1]));
	gclife_emit_free(emitter);
	ck_assert_msg(result && strstr(result->str, expected), "%s gave %s", examples[_i][0],
	              result ? strstr(result->str, "{sizeof(struct gclife_site)") : "nothing");
}
END_TEST

ADD_TESTS
{
	tcase_add_loop_test(tests, reads_the_type, 0, G_N_ELEMENTS(examples));
}
