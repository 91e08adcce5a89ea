// The product's last bits are lost unless it is fused, and the code is negative if `char` has a sign.
double from_c(double x, int code) { return (x * x - (1 + 0x1p-29)) * 0x1p60 + (char)code; }
