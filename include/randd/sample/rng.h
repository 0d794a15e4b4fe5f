/* A randd_rng, and the rule by which it moves: a cursor's, in terms that a kernel can keep in
 * registers. A run takes its words in quads, which are four in a row from its origin. */
#ifndef RD_SAMPLE_RNG_H
#define RD_SAMPLE_RNG_H

#include <randd/sample/call.h>
#include <randd/sample/common/box_muller.h>

/* The members are private. Programs store these 64 bytes, so their meaning never changes. */
typedef struct randd_rng {
    uint64_t seed, stream;
    uint64_t first, next; /* the run's first quad and its next: each is a word's number over 4 */
    /* If rd_holds_quads, these are the rest of the latest quad and the latest call's coupling.
     * Otherwise spare is that quad's last two words, and held is free. */
    rd_quad held;
    uint64_t spare;
    uint32_t run;  /* see rd_run_code; 0: nothing has been drawn */
    uint8_t left;  /* the words of the latest quad whose values are still to come */
    uint8_t skew;  /* the run's origin modulo 4, plus RD_NEAR_END */
    uint8_t ahead; /* whether held is the next quad instead */
    uint8_t failed;
} randd_rng;

#define RD_STREAM_QUADS (1ULL << 62)
#define RD_NEAR_END 4U

/* Only an rng that starts in the last sixteenth of its stream watches for the end. Any other would
 * have to draw for years to get there. */
RD_INLINE uint8_t rd_skew_at(uint64_t origin, uint64_t quad)
{
    return (uint8_t)(origin % 4 | (quad >= RD_STREAM_QUADS / 16 * 15 ? RD_NEAR_END : 0));
}

/* At word 0 of a stream of Philox. */
RD_INLINE randd_rng randd_rng_make(uint64_t seed, uint64_t stream)
{
    randd_rng rng = {seed, stream, 0, 0, {{0, 0, 0, 0}}, 0, 0, 0, 0, 0, 0};
    return rng;
}

/* The next call begins a run at this word of the stream, as on a cursor opened with this origin. */
RD_INLINE void randd_rng_set_origin(randd_rng *rng, uint64_t origin)
{
    rng->first = rng->next = origin / 4;
    rng->skew = rd_skew_at(origin, origin / 4);
    rng->run = rng->left = rng->ahead = 0;
}

/* Whether a call has had a bad parameter, or met the stream's end. */
RD_INLINE bool randd_rng_failed(const randd_rng *rng)
{
    return rng->failed != 0;
}

RD_INLINE void randd_rng_clear_failure(randd_rng *rng)
{
    rng->failed = 0;
}

/* How librandd's cursors put another engine in the place of Philox. */
typedef struct rd_quad_source {
    rd_quad (*read)(void *self, uint64_t word);
    void *self;
    bool coarse;
} rd_quad_source;

/* The words of one draw, and which of its values is wanted. */
typedef struct rd_draw {
    rd_quad words;
    uint32_t slot;
} rd_draw;

/* Drops the first count words, from 0 to 3. On a GPU, an index would spill the quad. */
RD_INLINE rd_quad rd_drop_words(rd_quad quad, uint32_t count)
{
    rd_quad halved = {{count & 2 ? quad.w[2] : quad.w[0], count & 2 ? quad.w[3] : quad.w[1],
                       quad.w[2], quad.w[3]}};
    rd_quad rest = {{count & 1 ? halved.w[1] : halved.w[0], count & 1 ? halved.w[2] : halved.w[1],
                     count & 1 ? halved.w[3] : halved.w[2], halved.w[3]}};
    return rest;
}

/* The four words from word 4 * block + skew. */
RD_OUTLINE rd_quad rd_stream_quad(uint64_t seed, uint64_t stream, uint64_t block, uint32_t skew)
{
    rd_quad quad = rd_stream_block(seed, stream, block);
    if (skew == 0)
        return quad;
    const rd_quad after = rd_stream_block(seed, stream, block + 1);
    for (uint32_t i = 0; i < skew; i++) {
        quad = rd_drop_words(quad, 1);
        quad.w[3] = rd_drop_words(after, i).w[0];
    }
    return quad;
}

/* Whether a run needs more of a quad than its last two words, once it has given a value. */
RD_INLINE bool rd_holds_quads(rd_run_shape shape)
{
    return shape.words == 1 || (shape.values == 2 && !(shape.box_muller && shape.words == 4));
}

/* A CPU would stand idle for most of Philox's ten rounds, so where there is room it makes each quad
 * a call early. A GPU has other threads to run. */
RD_INLINE rd_quad rd_rng_philox(randd_rng *rng, uint64_t block, bool has_room)
{
#ifdef __CUDA_ARCH__
    (void)has_room;
    rng->ahead = 0;
    return rd_stream_block(rng->seed, rng->stream, block);
#else
    const rd_quad quad = rng->ahead ? rng->held
                         : has_room ? rd_stream_quad(rng->seed, rng->stream, block, 0)
                                    : rd_stream_block(rng->seed, rng->stream, block);
    if (has_room)
        rng->held = rd_stream_block_aside(rng->seed, rng->stream, block + 1);
    rng->ahead = has_room;
    return quad;
#endif
}

/* Moves to the next quad of this run, or to its first. False at the stream's end. */
RD_INLINE bool rd_rng_next_quad(randd_rng *rng, rd_run_shape shape, const rd_quad_source *source,
                                rd_quad *quad)
{
    uint64_t block = rng->next;
    if (RD_UNLIKELY(rng->skew)) {
        uint32_t skew = rng->skew % 4;
        if (rng->run && rng->run != shape.run) {
            /* The new origin is the next multiple of 4 after the draws that were begun. */
            block += skew > (rng->left & (0 - rd_run_words(rng->run)));
            skew = 0;
        }
        if (block + (skew != 0) >= RD_STREAM_QUADS)
            return false;
        *quad = source ? source->read(source->self, 4 * block + skew)
                       : rd_stream_quad(rng->seed, rng->stream, block, skew);
        rng->skew = (uint8_t)((rng->skew & RD_NEAR_END) | skew);
    } else {
        *quad = source ? source->read(source->self, 4 * block)
                       : rd_rng_philox(rng, block, !rd_holds_quads(shape));
    }
    rng->first = rng->run == shape.run ? rng->first : block;
    rng->next = block + 1;
    rng->run = shape.run;
    return true;
}

/* Moves past the next value of a run, for a call with this coupling. False, with nothing moved, at
 * the stream's end. */
RD_INLINE bool rd_rng_take(randd_rng *rng, rd_run_shape shape, rd_agreement agree,
                           uint64_t coupling, const rd_quad_source *source, rd_draw *draw)
{
    const uint32_t share = shape.words / shape.values;
    const bool holds = rd_holds_quads(shape);
    const rd_quad last_two = {{(uint32_t)rng->spare, (uint32_t)(rng->spare >> 32), 0, 0}};
    rd_quad quad = holds ? rng->held : last_two;
    uint32_t left = rng->left;
    /* A draw that has a coupling fills its quad. */
    if (share == 4 || left == 0 || rng->run != shape.run ||
        (holds && rd_couplings_clash(agree, rng->spare, coupling))) {
        if (!rd_rng_next_quad(rng, shape, source, &quad))
            return false;
        if (shape.box_muller)
            quad = rd_box_muller_stage(quad, shape.words);
        if (share < 4)
            rng->spare = (uint64_t)quad.w[3] << 32 | quad.w[2];
        left = 4;
    }
    draw->words = quad;
    draw->slot = shape.values == 2 && left % shape.words != 0;
    rng->left = (uint8_t)(left - share);
    if (holds) {
        rng->held = rd_drop_words(quad, draw->slot + 1 == shape.values ? shape.words % 4 : 0);
        rng->spare = coupling;
    }
    return true;
}

/* The draw that holds value index, from origin 0. False past the stream's end. */
RD_INLINE bool rd_draw_at(uint64_t seed, uint64_t stream, uint64_t index, rd_run_shape shape,
                          rd_draw *draw)
{
    const uint32_t share = shape.words / shape.values, in_quad = 4 / share;
    uint32_t before = (uint32_t)(index % in_quad) * share;
    draw->slot = (uint32_t)(index % shape.values);
    draw->words = rd_drop_words(rd_stream_block(seed, stream, index / in_quad),
                                before - before % shape.words);
    if (shape.box_muller)
        draw->words = rd_drop_words(rd_box_muller_stage(draw->words, shape.words),
                                    shape.words == 4 ? before : 0);
    return index / in_quad < RD_STREAM_QUADS;
}

#endif
