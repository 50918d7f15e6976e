import type { Routes } from "../server.ts";

export const dashboardRoutes: Routes = () => {};
