// What ../variant.rs, ../mod.rs and ../../report.rs write, and what the scripts make of it.

/** An index into `Page.excerpts`; null for a bundle. */
type Source = number | null;

interface Times { name: string; frames: number; least: number; median: number; most: number }

interface Page {
    graph: string;
    doc: string;
    options: { name: string; doc: string; values: string[] }[];
    chosen: number[];
    excerpts: { file: string; line: number; text: [string, string, string] }[];
    profile: Times[] | null;
}

interface BarrierRow { resource: string; part?: number; reason: string; dependency: number }
interface Dependency { hazard: string; src: string; dst: string; transition: [string, string] | null }

interface PassRow {
    name: string;
    kind: string;
    host_recorded: boolean;
    conditional: boolean;
    barriers: BarrierRow[];
    ordering?: [string, string];
}

interface PlanReport {
    schedule: string;
    params: Record<string, string>;
    extents: Record<string, { size: [number, number]; assumed: boolean }>;
    passes: PassRow[];
    epilogue: BarrierRow[];
    dependencies: Dependency[];
    culled: string[];
    barrier_batches: number;
    memory: {
        heap_bytes: number;
        peak_live_bytes: number;
        unshared_bytes: number;
        owned_bytes: number;
        placements: { resource: string; heap: number; offset: number; size: number; shape: string }[];
        long_lived: { resource: string; kind: string; size: number; shape: string }[];
    };
    requirements: { features: string[]; extensions: string[] };
}

interface Use { resource: number; slice: string; effect: string; source: Source }
interface PassLinks { doc: string; source: Source; calls: number[]; shaders: string[]; uses: Use[] }
interface ResourceLinks { name: string; doc: string; source: Source; held: [number, number] | null }
type Side = [pass: number, source: Source] | null;
type Edge = [from: number, to: number, slices: string[]];

interface VariantData {
    report: PlanReport;
    passes: PassLinks[];
    culled: Source[];
    resources: ResourceLinks[];
    barriers: { resource: number; sides: [Side, Side] }[];
    ends: { resource: number; name: string }[];
    edges: Edge[];
}

interface Pass extends PassRow, PassLinks {
    type: "pass";
    key: string;
    index: number;
    /** Its own, or those of the call that it is in. */
    times: Times | undefined;
    /** The barriers that it waits for. */
    waits: Barrier[];
}

interface Resource extends ResourceLinks {
    type: "resource";
    key: string;
    kind: string;
    shape: string;
    size: number;
    heap: number;
    offset: number;
    users: { pass: Pass; use: Use }[];
    barriers: Barrier[];
}

interface Culled { type: "culled"; key: string; name: string; source: Source }

/** What can be searched for and selected. Its elements carry its `key` as `data-key`. */
type Item = Pass | Resource | Culled;

interface Barrier extends Dependency {
    slice: string;
    reason: string;
    /** Undefined for the barrier of an `after`, which covers all memory. */
    resource: Resource | undefined;
    /** The access that it waits for, and the one that waits; or else a declaration. */
    sources: number[];
    passes: Pass[];
}

interface Plan {
    data: VariantData;
    passes: Pass[];
    resources: Resource[];
    culled: Culled[];
    items: Map<string, Item>;
    batches: { title: string; barriers: Barrier[] }[];
}

interface PlanView {
    element: HTMLElement;
    /** Called once the element is in the document. */
    shown?(): void;
    /** Marks what belongs with the selected item, beyond its own elements. */
    select?(item: Item | undefined): void;
}

/** A node of the layout, or the place where a bundle of edges crosses a row. */
interface Slot { row: number; width: number; x: number; above: Slot[]; below: Slot[]; isLane: boolean }
