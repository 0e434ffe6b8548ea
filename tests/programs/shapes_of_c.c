/* Definitions that a breakpoint must leave working. Each function is called once. */
#include <stdio.h>

int declared(void);
struct __attribute__((packed)) {
	char letter;
	int number;
} tight = {'a', 1};

static struct __attribute__((packed)) {
	int number;
} * anonymous(void)
{
	return NULL;
}

/* NOLINTNEXTLINE */
static int old_style(first, second)
int first;
double second;
{
	return first + (int)second;
}

static int (*row(void))[2]
{
	static int numbers[2] = {3, 4};
	return &numbers;
}

int declared(void)
{
	static int calls;
	return ++calls;
}

static int (*chooser(int which))(void)
{
	return which ? declared : NULL;
}

static int sized(int count, const int numbers[static count], int (*each)(void))
{
	return numbers[count - 1] + each();
}

static inline __attribute__((always_inline)) _Complex double turned(_Complex double point,
                                                                    long double by)
{
	return point * (double)by;
}

__attribute__((weak)) const char *named(void)
{
	return __func__;
}

int main(void)
{
	printf("%d %d %d %g %s\n", tight.number + !anonymous(), old_style(1, 2.5),
	       sized(2, *row(), chooser(1)), (double)turned(2, 4), named());
}
