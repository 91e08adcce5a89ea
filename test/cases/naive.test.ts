import { testCases } from "./suite.ts";

testCases(0);
