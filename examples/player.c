/*
 * Seeks about in an MP4 video as a player does: it hops from box to box to find the index, which
 * is often last, and then jumps into the media. player nfs://filer/films/trip.mp4
 */
#include <errno.h>
#include <inttypes.h>
#include <nfsclient.h>
#include <stdio.h>
#include <string.h>

struct box {
	uint64_t start, end; /* of its contents */
};

static uint64_t big_endian(const uint8_t *bytes, size_t size)
{
	uint64_t value = 0;

	while (size--)
		value = value << 8 | *bytes++;
	return value;
}

/* Scattered reads fetch only what they ask for. */
static int find_box(nfsc_file *file, const char *type, struct box *box, nfsc_error *error)
{
	uint64_t end = nfsc_file_attrs(file)->size;

	for (uint64_t at = 0; end - at >= 8; at = box->end) {
		uint8_t header[16] = {0};

		if (nfsc_pread(file, header, sizeof header, at, error) < 0)
			return -1;
		/* A size of 1 stands for one of 64 bits, and 0 for the rest of the file. */
		uint64_t size = big_endian(header, 4), header_size = size == 1 ? 16 : 8;
		if (size <= 1)
			size = size == 1 ? big_endian(header + 8, 8) : end - at;
		if (size < header_size || size > end - at)
			break;
		*box = (struct box){at + header_size, at + size};
		if (memcmp(header + 4, type, 4) == 0)
			return 0;
	}
	nfsc_error_set(error, EBADMSG, "this is no MP4 video");
	return -1;
}

/* Reads that follow one another start the read-ahead again. */
static int play(nfsc_file *file, uint64_t from, nfsc_error *error)
{
	uint8_t frame[4096];
	int64_t size = nfsc_seek(file, (int64_t)from, NFSC_SEEK_SET, error), played = 0;

	for (int i = 0; i < 25 && size >= 0; i++)
		if ((size = nfsc_read(file, frame, sizeof frame, error)) > 0)
			played += size;
	if (size < 0)
		return -1;
	printf("played %" PRId64 " bytes from %" PRIu64 "\n", played, from);
	return 0;
}

static int watch(nfsc_file *file, nfsc_error *error)
{
	struct box index, media;

	if (find_box(file, "moov", &index, error) < 0 || find_box(file, "mdat", &media, error) < 0)
		return -1;
	printf("index at %" PRIu64 "\n", index.start);
	if (play(file, media.start, error) < 0)
		return -1;
	return play(file, media.start + (media.end - media.start) / 2, error);
}

int main(int argc, char **argv)
{
	nfsc_error error;

	if (argc != 2) {
		fputs("usage: player LOCATION\n", stderr);
		return NFSC_KIND_USAGE;
	}
	nfsc *client = nfsc_new(argv[1], NULL, &error);
	nfsc_file *video = client ? nfsc_open(client, NULL, "", NFSC_READ, 0, &error) : NULL;
	int result = video ? watch(video, &error) : -1;

	nfsc_close(video, NULL);
	nfsc_free(client);
	if (result < 0)
		fprintf(stderr, "%s\n", error.message);
	return result < 0 ? error.kind : fflush(stdout) != 0;
}
