/* A yardstick: IDA* for the 15-puzzle alone, with additive tables for tiles 1-5, 6-10 and 11-15.

   It reads boards of 16 numbers, and prints the fewest moves from each to 0 1 2 ... 15. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIZE = 1 << 20, UNSEEN = 255 };
static unsigned char table[3][SIZE];
static int beside[16][5], board[16], keys[3], bound, next_bound;

/* An entry is the places of a group's five tiles, four bits each, and then that of the blank. */
static void fill(int group) {
    unsigned char *far = malloc(SIZE * 16);
    int *now = malloc(sizeof(int) * SIZE * 6), *later = malloc(sizeof(int) * SIZE * 6);
    int key = 0, count = 1;
    memset(far, UNSEEN, SIZE * 16);
    memset(table[group], UNSEEN, SIZE);
    for (int n = 0; n < 5; n++) key |= (5 * group + n + 1) << 4 * n;
    far[now[0] = key << 4] = 0;
    for (int level = 0; count; level++) {
        int coming = 0;
        for (int at = 0; at < count; at++) {
            int key = now[at] >> 4, blank = now[at] & 15;
            if (far[now[at]] != level) continue;
            if (table[group][key] == UNSEEN) table[group][key] = level;
            for (int *to = beside[blank]; *to >= 0; to++) {
                int n = 0;
                while (n < 5 && (key >> 4 * n & 15) != *to) n++;
                int entry = (n < 5 ? key ^ (*to ^ blank) << 4 * n : key) << 4 | *to;
                if (far[entry] <= level + (n < 5)) continue;
                far[entry] = level + (n < 5);
                if (n < 5) later[coming++] = entry; else now[count++] = entry;
            }
        }
        int *spare = now;
        now = later, later = spare, count = coming;
    }
    free(far), free(now), free(later);
}

static int search(int blank, int last, int g, int h) {
    if (!h) return 1;
    for (int *to = beside[blank]; *to >= 0; to++) {
        if (*to == last) continue;
        int tile = board[*to], group = (tile - 1) / 5, before = keys[group];
        int after = before ^ (*to ^ blank) << 4 * ((tile - 1) % 5);
        int left = h - table[group][before] + table[group][after], f = g + 1 + left;
        if (f > bound) {
            if (f < next_bound) next_bound = f;
            continue;
        }
        board[blank] = tile, keys[group] = after;
        if (search(*to, blank, g + 1, left)) return 1;
        board[*to] = tile, keys[group] = before;
    }
    return 0;
}

int main(void) {
    for (int at = 0; at < 16; at++) {
        int *to = beside[at];
        if (at > 3) *to++ = at - 4;
        if (at < 12) *to++ = at + 4;
        if (at % 4) *to++ = at - 1;
        if (at % 4 < 3) *to++ = at + 1;
        *to = -1;
    }
    for (int group = 0; group < 3; group++) fill(group);
    for (;;) {
        int blank = 0;
        keys[0] = keys[1] = keys[2] = 0;
        for (int at = 0; at < 16; at++) {
            if (scanf("%d", &board[at]) != 1) return 0;
            if (board[at]) keys[(board[at] - 1) / 5] |= at << 4 * ((board[at] - 1) % 5);
            else blank = at;
        }
        int h = table[0][keys[0]] + table[1][keys[1]] + table[2][keys[2]];
        for (bound = h; next_bound = 1000, !search(blank, -1, 0, h);) bound = next_bound;
        printf("%d\n", bound);
    }
}
