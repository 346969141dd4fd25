/* Gives a target each file on the command line, where libFuzzer is not linked in. */
#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		FILE *file = fopen(argv[i], "rb");
		struct stat status;
		uint8_t *bytes;
		size_t size;

		REQUIRE(file && fstat(fileno(file), &status) == 0);
		size = (size_t)status.st_size;
		bytes = malloc(size > 0 ? size : 1);
		REQUIRE(bytes && fread(bytes, 1, size, file) == size);
		fclose(file);
		fprintf(stderr, "Running: %s\n", argv[i]);
		LLVMFuzzerTestOneInput(bytes, size);
		free(bytes);
	}
	return 0;
}
