#include "base/memory.h"

#include <sys/mman.h>
#include <unistd.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

enum { HUGE_PAGE_BYTES = 2 << 20, MALLOC_HEADER_BYTES = 64, FIRST_CAPACITY = 16 };

/* Left alone, glibc raises this threshold as blocks are freed, and then copies large arrays to grow
 * them and never gives their memory back. */
void memory_tune(void)
{
#ifdef M_MMAP_THRESHOLD
    mallopt(M_MMAP_THRESHOLD, HUGE_PAGE_BYTES / 2);
#endif
}

__attribute__((weak)) bool memory_must_fail(void)
{
    return false;
}

/* Large tables are read at random. With 4 KiB pages nearly every read would also miss the TLB. */
static void *with_huge_pages(void *block, size_t bytes)
{
#ifdef MADV_HUGEPAGE
    if (block && bytes >= HUGE_PAGE_BYTES) {
        const size_t into_page = (uintptr_t)block % (size_t)sysconf(_SC_PAGESIZE);
        (void)madvise((char *)block - into_page, bytes + into_page, MADV_HUGEPAGE);
    }
#else
    (void)bytes;
#endif
    return block;
}

/* The bytes to ask for, or 0 if the request has to fail. */
static size_t bytes_for(size_t count, size_t size)
{
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX || memory_must_fail())
        return 0;
    if (bytes < HUGE_PAGE_BYTES)
        return bytes > 0 ? bytes : 1;
    /* Linux aligns a mapping whose size is whole huge pages, and keeps them whole when it moves. */
    return (bytes + MALLOC_HEADER_BYTES - 1) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES + HUGE_PAGE_BYTES -
           MALLOC_HEADER_BYTES;
}

void *memory_new(size_t count, size_t size)
{
    const size_t bytes = bytes_for(count, size);
    return bytes > 0 ? with_huge_pages(calloc(1, bytes), bytes) : NULL;
}

void *memory_resize(void *block, size_t count, size_t size)
{
    const size_t bytes = bytes_for(count, size);
    return bytes > 0 ? with_huge_pages(realloc(block, bytes), bytes) : NULL;
}

void *memory_clone(const void *block, size_t used, size_t room, size_t size)
{
    void *copy = memory_resize(NULL, room, size);
    if (copy && used > 0)
        memcpy(copy, block, used * size);
    return copy;
}

char *memory_string(struct text text)
{
    char *string = memory_clone(text.bytes, text.length, text.length + 1, 1);
    if (string)
        string[text.length] = '\0';
    return string;
}

size_t memory_grown(size_t capacity, size_t needed)
{
    const size_t doubled = capacity < FIRST_CAPACITY ? FIRST_CAPACITY : capacity * 2;
    return needed > doubled ? needed : doubled;
}

bool memory_resize_at(void *pointer, size_t count, size_t size)
{
    void *block = NULL;
    memcpy(&block, pointer, sizeof block);
    block = memory_resize(block, count, size);
    if (block)
        memcpy(pointer, &block, sizeof block);
    return block != NULL;
}

bool memory_reserve_at(void *pointer, size_t *capacity, size_t needed, size_t size)
{
    const size_t grown = memory_grown(*capacity, needed);
    if (!memory_resize_at(pointer, grown, size))
        return false;
    *capacity = grown;
    return true;
}

bool memory_reserve_zeroed_at(void *pointer, size_t *capacity, size_t needed, size_t size)
{
    const size_t known = *capacity;
    char *block = NULL;
    if (!memory_reserve_at(pointer, capacity, needed, size))
        return false;
    memcpy(&block, pointer, sizeof block);
    memset(block + known * size, 0, (*capacity - known) * size);
    return true;
}
