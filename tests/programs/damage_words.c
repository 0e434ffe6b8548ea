/*
 * usage: damage_words SEED <FILE >DAMAGED
 * Changes some of the words of a file that are not zero, to values that a pointer, a size or a
 * count is likely to go wrong with. The seed decides how many, from one to about a thousand.
 */
#include <assert.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_WORDS = 1 << 24 };

static uint64_t words[MOST_WORDS];
static uint32_t places[MOST_WORDS];

static uint64_t damaged(uint64_t word, uint64_t other)
{
	const uint64_t choices[] = {0,         UINT64_MAX,  other,
	                            word + 8,  word - 4096, word ^ UINT64_C(1) << lrand48() % 64,
	                            word << 8, word >> 8,   (uint64_t)lrand48() % 5000};
	return choices[(size_t)lrand48() % (sizeof choices / sizeof *choices)];
}

int main(int count, char **arguments)
{
	const size_t size = fread(words, 1, sizeof words, stdin);
	size_t used = 0;
	assert(count == 2 && size < sizeof words);
	srand48(strtol(arguments[1], NULL, 10));
	/* A word that repeats the one before it is mostly filling, such as that of libgc's top
	 * index. */
	for (uint32_t i = 1; i < size / sizeof *words; i++)
		if (words[i] && words[i] != words[i - 1])
			places[used++] = i;
	assert(used);
	for (long left = 1L << lrand48() % 11; left > 0; left--) {
		uint64_t *word = &words[places[(size_t)lrand48() % used]];
		*word = damaged(*word, words[places[(size_t)lrand48() % used]]);
	}
	return fwrite(words, 1, size, stdout) != size;
}
