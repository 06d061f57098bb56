// Client for the server's HTTP API.
async function sendRequest(route, options) {
  const response = await fetch(`api/${route}`, options).catch((error) => {
    throw error.name === "AbortError" ? error : new Error("cannot connect to the server");
  });
  if (response.ok) return response;
  const { error, message } = await response.json();
  throw new Error(error || message);
}

export const getJson = async (route) => (await sendRequest(route)).json();
export const postJson = async (route, value) => (await sendRequest(route, { method: "POST", body: JSON.stringify(value) })).json();

// Calls a per-song endpoint for a library song or an uploaded file, and returns the raw response.
export function fetchSongResponse(song, endpoint, signal) {
  if (song.file) return sendRequest(endpoint, { method: "POST", body: song.file, signal });
  return sendRequest(`songs/${song.id}/${endpoint}`, { signal });
}

export const fetchSongJson = async (song, endpoint, signal) => (await fetchSongResponse(song, endpoint, signal)).json();
