/*
 * Every user has the same contents but for a number, so that any of them is a known example. With a
 * second argument, the program prints its id and waits for the end of its input.
 */
#include <gc.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct user {
	struct user *next;
	int id;
	short debt;
	uint8_t level;
	double score;
	float share;
	char code[8];
	char *name;
	const char *role;
	unsigned long big;
} *users;

struct settings {
	char *odd_text, *long_text;
	union {
		long whole;
		double real;
	};
	int ports[3];
	long *counts;
} *settings;

char **keys;

int main(int argc, char **argv)
{
	char text[4000];
	GC_INIT();
	for (int i = 0; i < atoi(argv[1]); i++) {
		struct user *user = GC_NEW(struct user);
		sprintf(text, "%sfish %d", "sword", i);
		*user = (struct user){users, i, -7, 200, 1.5, 0.1f, "abc", GC_STRDUP(text), "admin", -1UL};
		users = user;
	}
	keys = GC_MALLOC(2 * sizeof(char *));
	keys[1] = GC_STRDUP("only key");
	settings = GC_NEW(struct settings);
	settings->odd_text = GC_STRDUP("\033[2J\"caf\xc3\xa9\"\n\xe2\x80\xae<b>");
	memset(text, 'x', sizeof text - 1);
	text[sizeof text - 1] = 0;
	settings->long_text = GC_STRDUP(text);
	settings->whole = 42;
	settings->ports[0] = 80;
	settings->ports[1] = 443;
	if (argc > 2) {
		printf("%d\n", getpid());
		fflush(stdout);
		getchar();
	}
}
