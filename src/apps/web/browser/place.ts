// Where the user is on the page. It is kept in the address's fragment, so that a reload, the back button and a link all work.

export interface Place {
  /** Each is "" when nothing is chosen. */
  run: string;
  child: string;
  /** A state or a mark. */
  show: string;
  /** An error code. */
  cause: string;
  find: string;
}

const NOWHERE: Place = { run: "", child: "", show: "", cause: "", find: "" };
/** Browsers limit how often the address may change, and a held key would pass that. */
const REPLACE_MS = 300;

export function linkTo(place: Partial<Place>): string {
  return `#${new URLSearchParams(Object.entries(place).filter(([, value]) => value !== ""))}`;
}

export class Address {
  place = NOWHERE;
  #replacing: number | undefined;

  /** `onToken` gets the token of a link from `retinue serve`. `onChange` is called after the user has navigated. */
  constructor(onToken: (token: string) => void, onChange: () => void) {
    this.#read(onToken);
    addEventListener("hashchange", () => {
      this.#read(onToken);
      onChange();
    });
  }

  /** A step that the back button undoes. */
  push(change: Partial<Place>): void {
    if (this.#replacing !== undefined) this.#write();
    const before = linkTo(this.place);
    this.place = { ...this.place, ...change };
    if (linkTo(this.place) !== before) history.pushState(null, "", linkTo(this.place));
  }

  replace(change: Partial<Place>): void {
    this.place = { ...this.place, ...change };
    if (change.run !== undefined) this.#write();
    else this.#replacing ??= setTimeout(() => this.#write(), REPLACE_MS);
  }

  #read(onToken: (token: string) => void): void {
    const fragment = location.hash.slice(1);
    const token = /^token=(.+)$/.exec(fragment)?.[1];
    if (token === undefined) {
      const fields = new URLSearchParams(/^deleg_\w+$/.test(fragment) ? { run: fragment } : fragment);
      const field = (name: keyof Place): string => fields.get(name) ?? "";
      // These two go into the paths of requests.
      const id = (name: keyof Place): string => field(name).replace(/[^\w-]/g, "");
      this.place = {
        run: id("run"),
        child: id("child"),
        show: field("show"),
        cause: field("cause"),
        find: field("find"),
      };
    } else onToken(token);
    // This takes a token out of the address, so that it is not copied or bookmarked.
    this.#write();
  }

  #write(): void {
    clearTimeout(this.#replacing);
    this.#replacing = undefined;
    const link = linkTo(this.place);
    history.replaceState(null, "", link === "#" ? location.pathname : link);
  }
}
