/* For each line of input, makes 100 objects and answers. So a test decides when it allocates. */
#include <gc.h>
#include <stdio.h>

struct step {
	struct step *next;
};

struct step *steps;

int main(void)
{
	GC_INIT();
	for (char line[16]; fgets(line, sizeof line, stdin);) {
		for (int i = 0; i < 100; i++) {
			struct step *step = GC_NEW(struct step);
			step->next = steps;
			steps = step;
		}
		if (puts("done") < 0 || fflush(stdout) != 0)
			return 1;
	}
}
