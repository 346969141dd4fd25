#include "checklist.h"

#include "../common/output.h"

#include <stdio.h>
#include <string.h>

static const char special[] = "\\\n\r";
static const char letters[] = "\\nr";

static bool unescape(char *name)
{
	char *to = name;

	for (const char *from = name; *from; from++) {
		if (*from != '\\') {
			*to++ = *from;
			continue;
		}
		const char *letter = *++from ? strchr(letters, *from) : NULL;

		if (!letter)
			return false;
		*to++ = special[letter - letters];
	}
	*to = '\0';
	return true;
}

/* `rest` is "(NAME) = HEX", and the name may hold anything. */
static char *split_tagged(char *rest, const char **hex)
{
	char *end = strrchr(rest, ')');

	if (!end)
		return NULL;
	*end++ = '\0';
	*hex = end + strspn(end, " =");
	return rest + 1;
}

bool checklist_parse(char *line, const struct algorithm *algorithm, struct checked_line *parsed)
{
	line += strspn(line, " \t");

	bool escaped = *line == '\\';
	char *word = line + escaped;
	char *name = word + strcspn(word, " \t");

	if (!*name)
		return false;
	*name++ = '\0';
	*parsed = (struct checked_line){.algorithm = algorithm, .hex = word};
	if (*name == '(' && !algorithm_accepts(algorithm, word)) {
		parsed->algorithm = algorithm_find(word);
		name = split_tagged(name, &parsed->hex);
	} else if (*name == ' ' || *name == '*') {
		name++;
	}
	parsed->name = name;
	return name && *name && parsed->algorithm &&
	       algorithm_accepts(parsed->algorithm, parsed->hex) && (!escaped || unescape(name));
}

void checklist_print(const char *before, const char *name, const char *after)
{
	output_lock();
	if (output_is_terminal() || !strpbrk(name, special)) {
		fputs(before, stdout);
		output_text(name);
	} else {
		printf("\\%s", before);
		for (; *name; name++) {
			const char *found = strchr(special, *name);

			if (found)
				putchar('\\');
			putchar(found ? letters[found - special] : *name);
		}
	}
	puts(after);
	output_unlock();
}
