// Ordered dithering (Bayer, "An Optimum Method for Two-Level Rendition of Continuous-Tone Pictures", 1973).

// A pixel's place, from 0 to 63, in the 8×8 matrix. A quarter of that is its place in the 4×4 one.
int bayer_rank(ivec2 pixel) {
    int crossed = pixel.x ^ pixel.y, y = pixel.y;
    return (crossed & 1) << 5 | (y & 1) << 4 | (crossed & 2) << 2 | (y & 2) << 1 | (crossed & 4) >> 1 | (y & 4) >> 2;
}
