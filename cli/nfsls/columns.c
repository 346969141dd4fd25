#include "columns.h"

#include "../common/memory.h"
#include "../common/terminal.h"
#include "name.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { GAP = 2 };

/* Gives each column of `rows` names its width. Returns whether they fit in `room`. */
static bool fits(const size_t *widths, size_t count, size_t rows, size_t *columns, size_t room)
{
	size_t used = 0;

	for (size_t first = 0; first < count; first += rows) {
		size_t widest = 0;

		for (size_t i = first; i < count && i < first + rows; i++)
			if (widths[i] > widest)
				widest = widths[i];
		*columns++ = widest + GAP;
		used += widest + GAP;
		if (used >= room + GAP)
			return false;
	}
	return true;
}

/* Returns the fewest rows that will do, with the columns' widths in `columns`. */
static size_t lay_out(const size_t *widths, size_t count, size_t *columns)
{
	size_t room = terminal_width(STDOUT_FILENO);

	for (size_t across = room / (1 + GAP); across > 1; across--) {
		size_t rows = (count + across - 1) / across;

		if (fits(widths, count, rows, columns, room))
			return rows;
	}
	return count;
}

void columns_print(struct item *const *items, size_t count)
{
	if (count == 0)
		return;
	size_t *widths = must(calloc(count, sizeof *widths));
	size_t *columns = must(calloc(count, sizeof *columns));

	for (size_t i = 0; i < count; i++)
		widths[i] = name_width(items[i]);

	size_t rows = lay_out(widths, count, columns);

	for (size_t row = 0; row < rows; row++) {
		for (size_t i = row; i < count; i += rows) {
			name_print_fileid(items[i]);
			name_print(items[i]);
			if (i + rows < count)
				printf("%*s", (int)(columns[i / rows] - widths[i]), "");
		}
		putchar('\n');
	}
	free(columns);
	free(widths);
}
