import fc from "fast-check";

// Every property test replays the same cases. Set SEED to explore others.
fc.configureGlobal({ seed: Number(process.env.SEED ?? 7077) });
